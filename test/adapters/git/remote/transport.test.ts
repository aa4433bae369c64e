import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { git } from '../../../../adapters/git/base/run.ts';
import { locateRepository, resolveBase } from '../../../../adapters/git/checkout/repository.ts';
import { hideCredentials, loginsFor } from '../../../../adapters/git/remote/credentials.ts';
import { explainFailure, listRemote } from '../../../../adapters/git/remote/transport.ts';
import { BuildStop, Unavailable } from '../../../../core/base/errors.ts';
import { createRepo } from '../../../support/repo.ts';
import { commitOn, createFolder, openMirror, serveRepo, setEnv } from '../support.ts';

async function useConfig(textFor: (home: string) => string): Promise<string> {
  const home = await createFolder();
  await writeFile(join(home, '.gitconfig'), textFor(home));
  setEnv({ HOME: home, GIT_CONFIG_GLOBAL: join(home, '.gitconfig') });
  return home;
}

test('credentials in a URL are used, but reach no file, argument or message', async () => {
  const repo = await createRepo({ a: 'a' });
  const { url } = await serveRepo(repo.path, 'me:s3cret/+%');
  const home = await useConfig(() => '[credential]\nhelper = store\n');
  // A trace holds the arguments of every process that git starts.
  await writeFile(join(home, '.gitconfig'), `[trace2]\nnormalTarget = ${home}/trace\n`, { flag: 'a' });

  const refused = await (await openMirror(url.replace('//', '//me:wr0ng@')))
    .fetchBranch('main')
    .catch((error) => error);
  expect(refused).toBeInstanceOf(BuildStop);
  expect(refused.message).toMatch(/Access was refused/);
  expect(refused.message).not.toContain('wr0ng');

  const repository = await locateRepository(url.replace('//', '//me:s3cret%2F+%25@'), '/');
  expect(repository.origin).toBe(url);
  const mirror = await openMirror(url, home);
  const base = await resolveBase(repository, mirror, undefined);
  await mirror.push('x', { from: null, to: await commitOn(mirror, base, { a: 'b' }) });
  expect(await repo.show('x', 'a')).toBe('b');
  expect(await readFile(join(home, 'trace'), 'utf8')).toContain(url);
  expect(await execa('grep', ['-rl', 's3cret', home], { reject: false })).toMatchObject({
    stdout: '',
    exitCode: 1,
  });
});

test("the user's credential helper and insteadOf work, and their other settings do nothing", async () => {
  const repo = await createRepo({ a: 'a\r\n' });
  await repo.git('tag', '--message=One', 'v1');
  const { url } = await serveRepo(repo.path, 'me:secret');
  const home = await useConfig(
    (home) => `[credential]\nhelper = "!f() { echo username=me; echo password=secret; }; f"
      [url "${url}"]\ninsteadOf = short:repo
      [core]\nhooksPath = ${home}/hooks\nautocrlf = input
      [push]\ngpgSign = true\npushOption = ci.skip\nfollowTags = true
      [diff]\nnoprefix = true\nexternal = false\n[color]\nui = always\n[grep]\ncolumn = true\n`,
  );
  await mkdir(join(home, 'hooks'));
  for (const hook of ['pre-push', 'pre-commit', 'commit-msg']) {
    await writeFile(join(home, 'hooks', hook), `#!/bin/sh\ntouch ${home}/hooked; exit 1`, { mode: 0o755 });
  }
  setEnv({
    GIT_DIR: '/nonexistent',
    GIT_OBJECT_DIRECTORY: '/nonexistent',
    GIT_NAMESPACE: 'n',
    GIT_DIFF_OPTS: '-u0',
  });

  for (const [branch, origin] of Object.entries({ x: 'short:repo', y: repo.path })) {
    const mirror = await openMirror((await locateRepository(origin, '/')).origin);
    await mirror.fetch(repo.head);
    const one = await commitOn(mirror, repo.head, { a: 'a\r\nb\r\n' });
    await mirror.push(branch, { from: null, to: one });
    await mirror.push(branch, { from: one, to: await commitOn(mirror, one, { b: 'b' }) });
    expect(await repo.show(branch, 'a')).toBe('a\r\nb\r\n');
    expect(await mirror.diff(repo.head, one)).toContain('+++ b/a\n@@ -1 +1,2 @@\n a\r\n+b\r\n');
    expect(await mirror.grep(one, 'b', { limit: 9 })).toEqual([{ path: 'a', line: 2, text: 'b' }]);
  }
  expect(existsSync(join(home, 'hooked'))).toBe(false);
});

test('git gets no model key and no ext transport, and only github.com gets its token', async () => {
  const cwd = await useConfig(() => '[protocol "ext"]\nallow = always\n');
  setEnv({ ANTHROPIC_API_KEY: 'dummy-key', GITHUB_TOKEN: 'dummy-token' });
  expect(await git(['-c', 'alias.env=!env', 'env'], { cwd, userConfig: true })).not.toContain('dummy-key');
  await expect((await openMirror('ext::true')).fetchBranch('main')).rejects.toThrow("'ext' not allowed");
  const offered = (url: string) => JSON.stringify(loginsFor(url)).includes('dummy-token');
  expect(
    ['https://github.com/a/b', 'http://github.com/a/b', 'https://github.com.example/a/b'].map(offered),
  ).toEqual([true, false, false]);
});

test('git reads the GitHub token as the settings do, without the space around it', () => {
  const url = 'https://github.com/a/b';
  setEnv({ GITHUB_TOKEN: ' dummy-token\n' });
  expect(loginsFor(url)[0]!.env!.LOGIN_SECRET).toBe('dummy-token');
  expect(hideCredentials('Bad "dummy-token".', url)).toBe('Bad "***".');
  setEnv({ GITHUB_TOKEN: ' ' });
  expect(loginsFor(url)).toEqual([{}]);
  expect(hideCredentials('No access.', url)).toBe('No access.');
});

test("ssh gives up on a silent origin, unless the command is the user's own", async () => {
  const home = await useConfig(() => '');
  const script = `#!/bin/sh\necho "\${0##*/} $*" > ${home}/called; echo 'Timeout, server a not responding.' >&2; exit 255`;
  for (const name of ['ssh', 'own']) await writeFile(join(home, name), script, { mode: 0o755 });
  setEnv({ PATH: `${home}:${process.env.PATH}` });
  for (const name of ['GIT_SSH', 'GIT_SSH_COMMAND']) vi.stubEnv(name, undefined);
  async function call() {
    await expect(listRemote('origin.invalid:repo', home, [])).rejects.toThrow(Unavailable);
    return readFile(join(home, 'called'), 'utf8');
  }
  expect(await call()).toMatch(/^ssh .*-o ServerAliveInterval=15 .*origin.invalid/);
  setEnv({ GIT_SSH: 'own' });
  expect(await call()).toMatch(/^own origin.invalid/);
  vi.stubEnv('GIT_SSH', undefined);
  await writeFile(join(home, '.gitconfig'), '[core]\nsshCommand = own -i key\n');
  expect(await call()).toMatch(/^own -i key origin.invalid/);
});

test('an origin that is away is told from one that refuses', async () => {
  const repo = await createRepo({ a: 'a' });
  const served = await serveRepo(repo.path);
  const mirror = await openMirror(served.url);
  for (const status of [401, 403, 404, 429, 500, 503]) {
    served.status = status;
    await expect(mirror.fetch(repo.head), `${status}`).rejects.toThrow(
      status < 429 ? BuildStop : Unavailable,
    );
  }
  served.close();
  await expect(mirror.fetchBranch('main')).rejects.toThrow(Unavailable);
});

test('a server with the older protocol gives a commit that is not a tip', async () => {
  const repo = await createRepo({ a: '1' });
  const first = repo.head;
  await repo.commit({ a: '2' });
  const served = await serveRepo(repo.path);
  served.protocol2 = false;
  const mirror = await openMirror(served.url);
  await mirror.fetch(first);
  expect(await mirror.has(first)).toBe(true);
});

test.each([
  ['gnutls_handshake() failed: Error in the pull function.', Unavailable],
  ['RPC failed; curl 56 GnuTLS recv error (-54): Error in the pull function.', Unavailable],
  ['RPC failed; curl 16 Error in the HTTP2 framing layer', Unavailable],
  ['RPC failed; curl 92 HTTP/2 stream 5 was not closed cleanly: CANCEL (err 8)', Unavailable],
  ['SSL connection timeout', Unavailable],
  ['CONNECT tunnel failed, response 503', Unavailable],
  [' ! [remote rejected] x -> x (Internal Server Error)', Unavailable],
  ['RPC failed; HTTP 429 curl 22\nfatal: the remote end hung up unexpectedly', Unavailable],
  ['RPC failed; HTTP 413 curl 22\nfatal: the remote end hung up unexpectedly', BuildStop],
  ['server certificate verification failed. CAfile: none', BuildStop],
])('whether waiting may mend %j', (stderr, kind) => {
  expect(explainFailure('https://example.test/r', 'push to', { exitCode: 128, stderr })).toBeInstanceOf(kind);
});
