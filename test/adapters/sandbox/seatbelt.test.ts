// All but Seatbelt itself: the profile that it is given, and what is done around it.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Worktree } from '../../../adapters/git/worktree/worktree.ts';
import { confine } from '../../../adapters/sandbox/confine.ts';
import { findSandbox } from '../../../adapters/sandbox/find.ts';
import { openMeters } from '../../../adapters/sandbox/load.ts';
import { machineMounts, type Role } from '../../../adapters/sandbox/mounts.ts';
import { probe } from '../../../adapters/sandbox/probe.ts';
import { runCommand } from '../../../adapters/sandbox/run-command.ts';
import { writeProfile } from '../../../adapters/sandbox/seatbelt/profile.ts';
import { seatbelt } from '../../../adapters/sandbox/seatbelt/seatbelt.ts';
import { configSchema } from '../../../core/config/config.ts';
import { runIn } from '../../../processors/validate/site/run-in.ts';
import { openTurns } from '../../../processors/validate/site/turns.ts';
import { startServer } from '../../stand-ins/registry/server.ts';
import { useChecker } from '../../support/checker.ts';
import { createRepo } from '../../support/repo.ts';
import { createFolder } from '../git/support.ts';

const open = useChecker();

const NETSTAT = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.51234        127.0.0.1.6379         ESTABLISHED
tcp4       0      0  127.0.0.1.6379         *.*                    LISTEN
tcp6       0      0  ::1.6379               *.*                    LISTEN
tcp46      0      0  *.5432                 *.*                    LISTEN
tcp4       0      0  127.0.0.1.4873         *.*                    LISTEN`;

/** A machine whose sandbox-exec enforces nothing. */
async function createMac() {
  const root = await createFolder();
  const at = (path: string) => join(root, path);
  const files = {
    'sandbox-exec': '#!/bin/sh\nshift 2; exec "$@"',
    netstat: `#!/bin/sh\necho '${NETSTAT}'`,
    'me/.ssh/id': 'private',
    'me/.npmrc': '//registry.example/:_authToken=private\nfund=false\n',
    'me/.pyenv/version': '3.13\n',
    'key.json': 'private',
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), text, { mode: 0o755 });
  }
  const worktree = new Worktree(at('me/.specmill/worktree'));
  for (const path of [worktree.tree, worktree.tmp, worktree.compilerCache])
    mkdirSync(path, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: at('me'), GOOGLE_APPLICATION_CREDENTIALS: at('key.json') };
  const sandbox = {
    ...seatbelt(at('sandbox-exec'), at('netstat')),
    mounts: machineMounts(env, [at('me/.specmill')]),
  };
  async function run(role: Role, command: string, config = {}) {
    const rules = configSchema.parse({ sandbox: config }).sandbox;
    const options = await confine({
      worktree,
      downloads: at('me/.specmill/downloads'),
      role,
      sandbox,
      env,
      rules,
    });
    const { signal } = new AbortController();
    const { output } = await runCommand(command, { ...options, timeoutMs: 60_000, signal });
    return { ...options, output, profile: options.sandbox![2]! };
  }
  return { at, worktree, sandbox, run };
}

/** What the last rule that covers a path says of reading and of writing it. */
function accessTo(profile: string, path: string): string {
  const rules = [...profile.matchAll(/^\((allow|deny) ([^(]+) \(subpath "(.*)"\)\)$/gm)].filter(
    ([, , , folder]) => `${path}/`.startsWith(`${folder}/`),
  );
  const last = (operation: string) =>
    rules.findLast(([, , operations]) => operations!.includes(operation))?.[1];
  return (last('file-read*') === 'deny' ? '-' : 'r') + (last('file-write*') === 'allow' ? 'w' : '-');
}

const closedPorts = (profile: string) =>
  [...profile.matchAll(/deny network-outbound \(remote tcp "localhost:(\d+)"/g)].map(([, port]) => port);

test('secrets are hidden, and only the worktree and its scratch can be written', async () => {
  const { at, run } = await createMac();
  const installer = await run('installer', 'true');
  const { profile } = await run('check', 'true');
  const expected = {
    'me/.ssh/id': '--',
    'me/.npmrc': '--',
    'key.json': '--',
    'me/.pyenv/version': 'r-',
    'me/.specmill/mirrors/a': '--',
    'me/.specmill/worktree/git/root': '--',
    'me/.specmill/worktree/tree/a': 'rw',
    'me/.specmill/worktree/tmp/a': 'rw',
    'me/.specmill/worktree/home/a': 'rw',
    'me/.specmill/downloads/go/pkg/a': 'r-',
  };
  expect(
    Object.fromEntries(Object.keys(expected).map((path) => [path, accessTo(profile, at(path))])),
  ).toEqual(expected);
  expect(accessTo(profile, '/usr/bin/git')).toBe('r-');
  expect(accessTo(installer.profile, at('me/.specmill/downloads/go/pkg/a'))).toBe('rw');
  expect(profile).toContain(`(deny file-write-unlink (literal "${at('me/.specmill/worktree/tree')}"))`);
});

test('a planted link opens nothing, and a name cannot add a rule', async () => {
  const { at } = await createMac();
  symlinkSync(at('me/.ssh'), at('cache'));
  const mounts = [
    { type: 'empty', path: at('me') },
    { type: 'write', path: at('cache') },
    { type: 'read', path: '/a\\")) (allow default) ;' },
  ] as const;
  const profile = writeProfile({ mounts, network: false, cwd: '/' }, []);
  expect(accessTo(profile, at('me/.ssh/id'))).toBe('--');
  expect(profile.replace(/"(\\.|[^"\\])*"/g, '')).not.toContain('allow default');
});

test("each command gets a new home folder, with the toolchains and set-up's downloads", async () => {
  const { at, worktree, run } = await createMac();
  const install =
    'cat ~/.npmrc; mkdir ~/Library/Caches/tool; echo kept > ~/Library/Caches/tool/a; touch ~/stray';
  expect((await run('installer', install)).output).toMatch(/^\s*fund=false\s*$/);
  const check =
    'cat ~/.pyenv/version ~/Library/Caches/tool/a; ls -d ~/.ssh ~/stray 2>/dev/null; touch "$TMPDIR/t"';
  expect((await run('check', check)).output).toBe('3.13\nkept\n');
  expect([join(worktree.tmp, 't'), at('me/stray')].map(existsSync)).toEqual([true, false]);
});

test("the machine's servers are closed, but for those that the shell may reach", async () => {
  const { run } = await createMac();
  const hosts = ['localhost:4873'];
  const check = await run('check', 'true', { hosts });
  expect(closedPorts(check.profile)).toEqual(['6379', '5432', '4873']);
  expect(check.profile).not.toMatch(/"\*:\*"|mDNSResponder|trustd/);
  expect(closedPorts((await run('model', 'true', { hosts })).profile)).toEqual(['6379', '5432']);
  expect((await run('installer', 'true')).profile).toContain('(remote ip "*:*")');
});

test('the proxy serves one command, and only its hosts', async () => {
  const { run } = await createMac();
  const [allowed, other] = [await startServer((_, reply) => reply.end()), await startServer(() => {})];
  const ask = (path: string) =>
    `node -e "http.get(process.env.http_proxy, { path: '${path}', agent: false }, (reply) => console.log(reply.resume().statusCode))"`;
  const hosts = [`127.0.0.1:${allowed.port}`];
  const { output, gateway, env } = await run('model', `${ask(allowed.url)}; ${ask(other.url)}`, { hosts });
  expect(output).toBe('200\n403\n');
  expect([...gateway!.refused]).toEqual([`127.0.0.1:${other.port}`]);
  expect(gateway!.ports).toEqual([Number(new URL(env.http_proxy!).port), allowed.port]);
  for (const options of [env.MAVEN_OPTS, env.GRADLE_OPTS])
    expect(options).toContain(`-Dhttps.proxyPort=${gateway!.ports[0]}`);
  await expect(fetch(env.http_proxy!)).rejects.toThrow('fetch failed');
});

test.runIf(process.platform === 'linux')('what a command leaves running is killed', async () => {
  const { run } = await createMac();
  const name = randomUUID();
  const { output } = await run(
    'check',
    `read pid < <(setsid bash -c 'echo $$; sleep 120; : ${name}'); echo $pid`,
  );
  const isAlive = () => {
    try {
      return readFileSync(`/proc/${Number(output)}/cmdline`, 'utf8').includes(name);
    } catch {
      return false;
    }
  };
  expect(output).toMatch(/^\d+\n$/);
  await expect.poll(isAlive, { timeout: 60_000 }).toBe(false);
});

test('a refusal that fails a check is put down to the sandbox, once', async () => {
  const { at, worktree, sandbox } = await createMac();
  const { run, env, home, warnings } = await open(await createRepo({ a: '' }));
  const takeTurn = openTurns(openMeters());
  const setting = { run, sandbox, home, env, secrets: [], takeTurn, signal: run.signal };
  const check = (command: string) =>
    runIn(setting, { worktree, downloads: at('downloads') }, command, 'check');
  await check('echo EPERM');
  await check('false');
  expect(await warnings()).toEqual([]);
  await check('echo "touch: /tmp/a: Operation not permitted"; false');
  await check('echo "connect EPERM 127.0.0.1:5432"; false');
  expect(await warnings()).toEqual([expect.stringMatching(/macOS sandbox.*sandbox.mode/)]);
});

test('a Seatbelt that enforces nothing fails the probe', async () => {
  expect(await probe((await createMac()).sandbox)).toEqual({
    type: 'leaks',
    deeds: Array(3).fill(expect.any(String)),
  });
});

test.runIf(process.platform === 'darwin')('the real Seatbelt proves itself', async () => {
  expect(await findSandbox(process.env)).toMatchObject({ hasNamespaces: false });
  const { sh } = await open(await createRepo({ a: '' }));
  for (const command of [
    'touch "$(mktemp -d)/a"',
    'cat <<END\nsome text\nEND',
    'git status',
    `node -e "fs.watch('.', () => process.exit(+!os.cpus().length)); setInterval(fs.writeFileSync, 100, 'b', '')"`,
  ])
    expect(await sh(command)).toMatchObject({ passed: true });
});
