import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { openGitHub } from '../../../adapters/github/client.ts';
import { findPull } from '../../../adapters/github/pulls.ts';
import { putComment } from '../../../adapters/linear/comments.ts';
import { openModel } from '../../../adapters/model/model.ts';
import { configSchema } from '../../../core/config/config.ts';
import { PROVIDERS, type Provider } from '../../../core/config/providers.ts';
import { readSettings } from '../../../core/config/settings.ts';
import { textMessage } from '../../../core/model/messages.ts';
import { useOnlyCredentials } from '../../stand-ins/model/credentials.ts';
import { says } from '../../stand-ins/model/replies.ts';
import { startModel } from '../../stand-ins/model/server.ts';
import { API_KEY } from '../../stand-ins/model/wires/wire.ts';
import { startProxy } from '../../stand-ins/proxy.ts';
import { runCli } from '../../support/cli.ts';
import { startServices } from '../../support/delivery.ts';
import { createRepo } from '../../support/repo.ts';
import { createTestEnv, oneBackend } from '../../support/store.ts';

async function startProvider(provider: Provider) {
  const model = await startModel(() => says('Hi'), { provider });
  onTestFinished(model.close);
  return model;
}

async function greet(provider: Provider, env: Record<string, string>) {
  const model = await startProvider(provider);
  useOnlyCredentials(model.env);
  // With AWS's own credentials, the proxy would be set for this whole process.
  const settings = readSettings({ ...model.env, AWS_BEARER_TOKEN_BEDROCK: API_KEY, ...env });
  const messages = [{ role: 'user' as const, content: textMessage('Hi') }];
  const result = await openModel(settings.model, configSchema.parse({ provider })).stream(
    { model: 'm', maxOutputTokens: 9, tools: [], system: [], messages },
    { caller: { buildId: 'b', taskId: 't', attempt: 1 }, signal: new AbortController().signal },
  );
  return { ...result, host: new URL(model.url).host };
}

test.each(PROVIDERS)('%s goes through the proxy, unless NO_PROXY names it', async (provider) => {
  const proxy = await startProxy({ password: 'p@ss' });
  const http_proxy = `user:p%40ss@${proxy.host}`;
  const { type, host } = await greet(provider, { http_proxy });
  expect(await greet(provider, { http_proxy, NO_PROXY: 'other.invalid, 127.0.0.1' })).toMatchObject({
    type: 'reply',
  });
  expect([type, proxy.tunnels]).toEqual(['reply', [host]]);
});

test('a proxy that refuses stops the build, and its password is not shown', async () => {
  const proxy = await startProxy({ password: 'right' });
  const result = await greet('anthropic', { HTTP_PROXY: `http://user:mistaken@${proxy.host}` });
  expect(result).toMatchObject({
    decision: { type: 'stop', remedy: expect.stringContaining('Check HTTPS_PROXY') },
  });
  expect(JSON.stringify(result)).not.toContain('mistaken');
});

test('GitHub and Linear go through the proxy', async () => {
  const [{ env, github, linear }, proxy] = await Promise.all([startServices(), startProxy()]);
  const settings = readSettings({ ...env, HTTP_PROXY: proxy.host });
  const client = await openGitHub(settings.github, { owner: 'acme', repo: 'shop', url: '', base: null });
  expect(await findPull(client, 'work', 'MARK')).toBeNull();
  const comment = { issue: 'ENG-123', name: 'n', body: 'Hi' };
  await putComment({ ...settings.linear, apiKey: env.LINEAR_API_KEY }, comment, new AbortController().signal);
  expect(linear.comments).toHaveLength(1);
  expect([...new Set(proxy.tunnels)]).toEqual([github, linear].map(({ url }) => new URL(url).host));
});

test("doctor reaches the chosen provider over TLS through HTTPS_PROXY, once it trusts the company's certificate", async () => {
  const { env, cleanup } = await createTestEnv(oneBackend);
  onTestFinished(cleanup);
  const [key, cert] = [join(env.HOME!, 'key'), join(env.HOME!, 'cert')];
  const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost';
  await execa('openssl', [...request.split(' '), '-keyout', key, '-out', cert]);
  const proxy = await startProxy({ tls: { key: await readFile(key), cert: await readFile(cert) } });
  const model = await startProvider('bedrock');
  const { path: cwd } = await createRepo({ 'README.md': 'Hi\n' });
  const address = { ANTHROPIC_BEDROCK_BASE_URL: model.url.replace('http://127.0.0.1', 'https://localhost') };

  async function examine(more: object) {
    const all = { ...env, ...model.env, ...address, HTTPS_PROXY: proxy.host, ...more };
    const { stdout } = await runCli(['doctor', '--provider', 'bedrock', '--json'], { cwd, env: all });
    return JSON.parse(stdout).findings.find(({ subject }: any) => subject === 'key');
  }
  expect(await Promise.all([examine({}), examine({ NODE_EXTRA_CA_CERTS: cert })])).toMatchObject([
    { status: 'problem', message: expect.stringContaining('NODE_EXTRA_CA_CERTS') },
    { status: 'ok', message: 'The provider bedrock works with global.anthropic.claude-opus-5-5.' },
  ]);
});
