import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findSandbox } from '../../../adapters/sandbox/find.ts';
import { findProgram } from '../../../adapters/sandbox/find-program.ts';
import { useChecker } from '../../support/checker.ts';
import { runCli, startCli } from '../../support/cli.ts';
import { createRepo } from '../../support/repo.ts';
import { hasSandbox } from '../../support/sandbox.ts';
import { createTestEnv, oneBackend } from '../../support/store.ts';
import { createFolder, setEnv } from '../git/support.ts';

const open = useChecker();
const real = findProgram('bwrap', process.env);
const CONFINES_NOTHING = 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"';
const ALL_DEEDS = 'read a hidden file, wrote outside its folder, and connected to a server of the machine';

async function withWrapper(script: string) {
  const folder = await createFolder();
  writeFileSync(join(folder, 'bwrap'), `#!/bin/bash\n${script}\n`, { mode: 0o755 });
  return { PATH: [folder, process.env.PATH].join(delimiter) };
}

describe.runIf(process.platform === 'linux')('on Linux', () => {
  test.runIf(hasSandbox)('the real bubblewrap proves itself, once', async () => {
    const log = join(await createFolder(), 'log');
    const env = await withWrapper(`echo ran >> ${log}; exec ${real} "$@"`);
    const found = [...(await Promise.all([findSandbox(env), findSandbox(env)])), await findSandbox(env)];
    expect(found).toMatchObject(Array(3).fill({ hasNamespaces: true }));
    expect(readFileSync(log, 'utf8')).toBe('ran\n');
  });

  test.runIf(hasSandbox).each([
    ['--tmpfs', '--dir', 'read a hidden file'],
    ['--ro-bind', '--bind', 'wrote outside its folder'],
    ['--unshare-net', '--unshare-ipc', 'connected to a server of the machine'],
  ])('one that ignores %s is no sandbox', async (flag, weaker, deed) => {
    const env = await withWrapper(`exec ${real} "\${@/#${flag}/${weaker}}"`);
    expect(await findSandbox(env)).toMatchObject({
      problem: expect.stringMatching(`does not confine: a probe ${deed}$`),
    });
  });

  test.each([
    ['exit 0', 'its probe did not finish'],
    ['echo "bwrap: No permissions" >&2; exit 1', 'No permissions'],
  ])('one that runs nothing is no sandbox (%s), until it is mended', async (script, cause) => {
    const env = await withWrapper(script);
    expect(await findSandbox(env)).toMatchObject({ problem: `bubblewrap cannot start here (${cause})` });
    writeFileSync(findProgram('bwrap', env)!, `#!/bin/sh\nexec ${real} "$@"`);
    expect('program' in (await findSandbox(env))).toBe(hasSandbox);
  });

  test('a probe that cannot be set up stops the build, and does not leave it unconfined', async () => {
    const env = await withWrapper(CONFINES_NOTHING);
    setEnv({ TMPDIR: join(await createFolder(), 'missing') });
    await expect(findSandbox(env)).rejects.toThrow('needs room in TMPDIR');
  });

  test('a build is told of one that confines nothing, and may refuse it', async () => {
    const [repo, env] = [await createRepo({ a: '' }), await withWrapper(CONFINES_NOTHING)];
    const { sh, warnings } = await open(repo, {}, { env });
    await sh('true');
    expect(await warnings()).toEqual([expect.stringMatching(`^Checks run without a sandbox.*${ALL_DEEDS}`)]);
    await expect((await open(repo, { sandbox: { mode: 'required' } }, { env })).sh('true')).rejects.toThrow(
      ALL_DEEDS,
    );
  });

  test('so are the doctor and a worker, as it starts', async () => {
    const made = await createTestEnv(oneBackend);
    onTestFinished(made.cleanup);
    const env = { ...made.env, ...(await withWrapper(CONFINES_NOTHING)) };
    const { stdout } = await runCli(['doctor', '--json'], { env, cwd: (await createRepo({ a: '' })).path });
    expect(JSON.parse(stdout).findings).toContainEqual({
      subject: 'sandbox',
      status: 'warning',
      message: expect.stringContaining(ALL_DEEDS),
      remedy: expect.stringContaining('first on PATH'),
    });
    if (oneBackend === 'servers')
      await startCli(['worker', '--stage', 'validate'], { env }).prints(new RegExp(ALL_DEEDS));
  });
});

test('a folder or a plain file on PATH is not taken for the program', async () => {
  const [first, second, third] = [await createFolder(), await createFolder(), await createFolder()];
  mkdirSync(join(first, 'go'));
  writeFileSync(join(second, 'go'), '');
  writeFileSync(join(third, 'go'), '', { mode: 0o755 });
  expect(findProgram('go', { PATH: [first, second, third].join(delimiter) })).toBe(join(third, 'go'));
});
