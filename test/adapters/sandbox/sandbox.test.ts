import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { claim } from '../../../adapters/git/worktree/claim.ts';
import { findProgram } from '../../../adapters/sandbox/find-program.ts';
import { useChecker } from '../../support/checker.ts';
import { createRepo } from '../../support/repo.ts';
import { hasSandbox } from '../../support/sandbox.ts';

const open = useChecker();
/** Not in /tmp, which the sandbox replaces as a whole. */
const outside = fileURLToPath(new URL('../../../node_modules', import.meta.url));
const patiently = { timeout: 60_000, interval: 20 };

function createFolder(files: Record<string, string>, parent = tmpdir()): string {
  const folder = mkdtempSync(join(parent, 'specmill-sandbox-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
    chmodSync(join(folder, name), 0o755);
  }
  return folder;
}

/** Two sleepers with a duration that no other process has, one of them in a session of its own. */
function sleepers() {
  const duration = `120.${randomInt(1e9)}`;
  const isOne = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${duration}\0`;
    } catch {
      return false;
    }
  };
  return {
    start: `setsid sleep ${duration} & sleep ${duration} &`,
    count: () => readdirSync('/proc').filter(isOne).length,
  };
}

describe.runIf(process.platform === 'linux').each(hasSandbox ? ['auto', 'off'] : ['off'])(
  'nothing outlives a check (sandbox %s)',
  (mode) => {
    const sandbox = { mode };

    test('that exits or times out', async () => {
      const { sh } = await open(await createRepo({ a: '' }), { sandbox, checkTimeoutSeconds: 1 });
      const { start, count } = sleepers();
      expect(await sh(`${start} sleep 0.1; echo done`)).toMatchObject({ passed: true, output: 'done\n' });
      await expect.poll(count, patiently).toBe(0);
      expect(await sh(`echo begun; ${start} wait`)).toMatchObject({ exitCode: null, output: 'begun\n' });
      await expect.poll(count, patiently).toBe(0);
    });

    test('that is cancelled', async () => {
      const { sh, controller } = await open(await createRepo({ a: '' }), { sandbox });
      const { start, count } = sleepers();
      const running = sh(`${start} wait`);
      await expect.poll(count, patiently).toBe(2);
      controller.abort(new Error('cancelled'));
      await expect(running).rejects.toThrow('cancelled');
      await expect.poll(count, patiently).toBe(0);
    });

    test('whose worker is killed, and its claim lapses', async () => {
      const { start, count } = sleepers();
      const folder = createFolder({});
      const source = (path: string) =>
        JSON.stringify(new URL(`../../../adapters/${path}`, import.meta.url).href);
      const script = `
      const { runCommand } = await import(${source('sandbox/run-command.ts')});
      const { bubblewrap } = await import(${source('sandbox/bubblewrap.ts')});
      const [command, folder, mode] = process.argv.slice(1);
      (await import(${source('git/worktree/claim.ts')})).claim(folder);
      const sandbox = mode === 'off' ? null : await bubblewrap('bwrap').wrap({ mounts: [], network: false, cwd: '/' });
      const { signal } = new AbortController();
      await runCommand(command, { cwd: '/', env: process.env, sandbox, pipePath: folder + '/out', timeoutMs: 1e5, signal });`;
      const worker = spawn(
        process.execPath,
        ['--import=tsx', '--input-type=module', '-e', script, `${start} wait`, folder, mode],
        {
          env: { PATH: process.env.PATH },
          stdio: 'ignore',
        },
      );
      onTestFinished(() => void worker.kill('SIGKILL'));
      await expect.poll(count, patiently).toBe(2);
      expect(claim(folder)).toBeNull();
      worker.kill('SIGKILL');
      await expect.poll(count, patiently).toBe(0);
      await expect.poll(() => claim(folder), patiently).not.toBeNull();
    });
  },
);

test('checks get a scrubbed environment, and their output loses secrets and controls', async () => {
  const env = {
    ANTHROPIC_API_KEY: 'dummy-model-key',
    DATABASE_URL: 'x',
    APP_TOKEN: 'dummy-app-token',
    MODE: 'm',
  };
  const sandbox = { mode: 'off', env: ['APP_TOKEN', 'MODE', 'ANTHROPIC_API_KEY'] };
  const { sh, warnings } = await open(await createRepo({ a: '' }), { sandbox }, { env });
  const { output } = await sh(String.raw`env; printf '\033[2Jdummy-\033[1mmodel-key\0\377\a!'`);
  expect(output).not.toMatch(/ANTHROPIC|DATABASE_URL|SPECMILL_HOME|dummy-/);
  expect(output).toContain('APP_TOKEN=[redacted]\n');
  expect(output).toContain('MODE=m\n');
  expect(output).toMatch(/\n\[redacted\]\uFFFD!$/);
  expect(await warnings()).toEqual(['sandbox.env names ANTHROPIC_API_KEY, which checks are never given.']);
});

test("checks lose the checkout's npm tools, and keep an activated virtual environment", async () => {
  const repo = await createRepo({ a: '' });
  const folders = ['packages/a/node_modules/.bin', 'node_modules/.bin', '.venv/bin'].map((name) =>
    join(repo.path, name),
  );
  const { sh } = await open(repo, {}, { env: { PATH: [...folders, process.env.PATH].join(':') } });
  const path = (await sh('echo "$PATH"')).output.split(':');
  expect(folders.map((folder) => path.includes(folder))).toEqual([false, false, true]);
});

test('without bubblewrap a build is warned once, or refused if it is required', async () => {
  const repo = await createRepo({ a: '' });
  const env = { PATH: createFolder({}) };
  const { sh, warnings } = await open(repo, {}, { env });
  expect([(await sh('true')).passed, (await sh('echo')).passed]).toEqual([true, true]);
  expect(await warnings()).toEqual([expect.stringContaining('Checks run without a sandbox')]);
  await expect((await open(repo, { sandbox: { mode: 'required' } }, { env })).sh('true')).rejects.toThrow(
    '"required"',
  );
  const strict = await open(repo, { sandbox: { mode: 'off' } }, { env, requireSandbox: true });
  await expect(strict.sh('true')).rejects.toThrow('--require-sandbox');
});

test('a repository that uses LFS names git-lfs when it is missing', async () => {
  const repo = await createRepo({ '.gitattributes': '*.bin filter=lfs\n' });
  const { sh } = await open(repo);
  const path = createFolder({});
  symlinkSync(findProgram('git', process.env)!, join(path, 'git'));
  vi.stubEnv('PATH', path);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(sh('true')).rejects.toThrow('keeps files in Git LFS, but git-lfs is not installed');
});

describe.runIf(hasSandbox)('in the sandbox', () => {
  test.each([
    ['auto', false],
    ['off', true],
  ])('private files are out of reach (mode %s)', async (mode, reachable) => {
    const root = createFolder(
      {
        'home/.ssh/id': 'private',
        'home/.cargo/credentials.toml': 'private',
        'home/.cargo/bin/tool': '#!/bin/sh\necho tool works',
        'home/.npmrc': '//registry.example/:_authToken=private\nfund=false\n',
        'state/store/data': 'private',
        'mounted/google.json': 'private',
        'azure/token': 'private',
      },
      outside,
    );
    const env = {
      HOME: `${root}/home`,
      SPECMILL_HOME: `${root}/state`,
      PATH: `${root}/home/.cargo/bin:${process.env.PATH}`,
      GOOGLE_APPLICATION_CREDENTIALS: `${root}/mounted/google.json`,
      AZURE_CONFIG_DIR: `${root}/azure`,
    };
    const repo = await createRepo({ a: '' });
    await repo.write({ '.env': 'private' });
    const { sh, verdicts } = await open(repo, { sandbox: { mode } }, { env });
    for (const file of [
      '~/.ssh/id',
      '~/.cargo/credentials.toml',
      `${root}/state/store/data`,
      `${repo.path}/.env`,
      `${root}/mounted/google.json`,
      `${root}/azure/token`,
    ]) {
      expect((await sh(`grep private ${file}`)).passed, file).toBe(reachable);
    }
    expect((await sh(`test -e /proc/${process.pid}/environ`)).passed).toBe(reachable);
    expect((await sh(`tool; touch a "$TMPDIR/a" ~/a`)).output).toBe('tool works\n');
    await sh(`touch ${root}/new ~/.cargo/bin/new`);
    for (const file of ['new', 'home/a', 'home/.cargo/bin/new'])
      expect(existsSync(join(root, file))).toBe(reachable);
    const [installer] = await verdicts({ commands: ['cat ~/.npmrc'] });
    expect([installer?.output.includes('private'), installer?.output.includes('fund=false')]).toEqual([
      reachable,
      true,
    ]);
  });

  test("a linked state folder, and pnpm's home on PATH, can be mounted", async () => {
    const root = createFolder({ 'home/.local/share/pnpm/tool': '#!/bin/sh\n', 'real/x': '' }, outside);
    symlinkSync(`${root}/real`, `${root}/link`);
    const PATH = `${root}/home/.local/share/pnpm:${process.env.PATH}`;
    const env = { HOME: `${root}/home`, SPECMILL_HOME: `${root}/link`, PATH };
    const { sh } = await open(await createRepo({ a: '' }), { setup: 'tool' }, { env });
    expect(await sh('tool && git log')).toMatchObject({ source: 'task', passed: true });
  });

  test('Homebrew and Go are shown whole, but never the home folder', async () => {
    const shown = ['brew/Cellar/a', 'brew/opt/b', 'go/src/c', 'go/pkg/tool/d', 'bin/e'];
    const hidden = ['Cellar/f', '.local/Cellar/g'];
    const home = createFolder(
      Object.fromEntries([...shown, ...hidden].map((name) => [name, `${name} `])),
      outside,
    );
    const PATH = [
      ...['brew', 'go', '.local', ''].map((name) => join(home, name, 'bin')),
      process.env.PATH,
    ].join(':');
    const setup = 'touch "$GOPATH/pkg/module"';
    const { sh } = await open(await createRepo({ a: '' }), { setup }, { env: { HOME: home, PATH } });
    const { output } = await sh(`cd; cat ${[...shown, ...hidden].join(' ')} 2>/dev/null; ls "$GOPATH/pkg"`);
    expect(output).toBe(`${shown.join(' ')} module\n`);
  });

  test('checks have a loopback of their own, and set-up has the network', async () => {
    const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await new Promise((resolve) => server.once('listening', resolve));
    const { port } = server.address() as AddressInfo;
    const connect = `: </dev/tcp/127.0.0.1/${port}`;
    const repo = await createRepo({ a: '' });
    const { sh } = await open(repo, { setup: connect });
    expect((await sh(connect)).output).toContain('Connection refused');
    const serveItself = `net.createServer().listen(${port}, '127.0.0.1', () => net.connect(${port}, '127.0.0.1', process.exit))`;
    expect(await sh(`node -e "${serveItself}"`)).toMatchObject({ passed: true });
    expect(await (await open(repo, { sandbox: { network: true } })).sh(connect)).toMatchObject({
      passed: true,
    });
  });
});
