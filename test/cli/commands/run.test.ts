import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writes } from '../../stand-ins/model/replies.ts';
import { startModel } from '../../stand-ins/model/server.ts';
import { runCli, startCli } from '../../support/cli.ts';
import { createRepo } from '../../support/repo.ts';
import { latch, specOf, tasksOn } from '../../support/spec.ts';
import { type Backend, backends, createTestEnv, oneBackend } from '../../support/store.ts';

const BRANCH = 'specmill/test-plan';
const ownFile = (request: any) => writes(request, { [`${request.taskId}.txt`]: 'x\n' });

async function setUp(spec: string, script: any = ownFile, backend: Backend = oneBackend) {
  const { env, cleanup } = await createTestEnv(backend);
  const model = await startModel(script);
  onTestFinished(async () => {
    await model.close();
    await cleanup();
  });
  const repo = await createRepo({ 'plan.md': spec, 'work.txt': 'committed\n' });
  const options = { env: { ...env, ...model.env }, cwd: repo.path };
  return {
    repo,
    model,
    options,
    bare: { env, cwd: repo.path },
    cli: (...args: string[]) => runCli(args, options),
  };
}

/** Every file's bytes and mode, and outside the object store its time too. */
async function snapshot(root: string) {
  const files: Record<string, string> = {};
  for (const path of await readdir(root, { recursive: true })) {
    const stats = await stat(join(root, path));
    const time = path.startsWith('.git/objects/') ? '' : stats.mtimeMs;
    if (stats.isFile()) files[path] = `${stats.mode} ${time} ${await readFile(join(root, path), 'base64')}`;
  }
  return files;
}

test.each(backends)(
  'a checkout with uncommitted work is byte for byte the same after a build (%s)',
  async (backend) => {
    const { repo, cli } = await setUp(specOf([{}, { needs: [1] }]), ownFile, backend);
    await repo.write({ 'work.txt': 'stashed\n' });
    await repo.git('stash');
    await repo.write({ 'work.txt': 'staged\n' });
    await repo.git('add', 'work.txt');
    await repo.write({ 'work.txt': 'unstaged\n', '1.txt': 'untracked\n' });
    const before = await snapshot(repo.path);

    const { exitCode, stdout, stderr } = await cli(
      'run',
      'plan.md',
      '-n',
      '--json',
      '--check',
      'echo dirt >> work.txt',
    );

    const after = await snapshot(repo.path);
    expect(after).toMatchObject(before);
    const added = Object.keys(after).filter((path) => !(path in before) && !path.startsWith('.git/objects/'));
    expect(added.filter((path) => !path.endsWith(`refs/heads/${BRANCH}`))).toEqual([]);
    expect(exitCode).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      status: 'completed',
      specId: 'test-plan',
      baseCommit: repo.head,
    });
    expect(stderr).toMatch(/uncommitted changes[\s\S]*Task 1: checking[\s\S]*Task 2 landed as/);
    expect(await repo.git('show', `${BRANCH}:work.txt`)).toBe('committed');
  },
);

test('a branch name that is taken is refused, not overwritten', async () => {
  const { repo, cli, model } = await setUp(specOf([{}]));
  await repo.git('branch', 'feature');
  for (const name of ['feature', 'feature/deeper']) {
    expect(await cli('run', 'plan.md', '--branch', name)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('--branch'),
    });
  }
  expect(await repo.git('rev-parse', 'feature')).toBe(repo.head);
  expect(model.requests).toEqual([]);
});

test.each([
  ['a missing file', 'nowhere.md', '', /nowhere\.md/],
  ['no tasks', 'plan.md', '# Notes\n', /plan\.md:1: /],
  ['an unknown dependency', 'plan.md', specOf([{ needs: [9] }]), /plan\.md:5: .*Task 9/],
  ['a cycle', 'plan.md', specOf([{ needs: [2] }, { needs: [1] }]), /plan\.md:\d+: .*1.*2.*1/],
])('%s is refused before anything is stored', async (_name, file, spec, message) => {
  const { cli, options } = await setUp(spec, ownFile, 'embedded');
  expect(await cli('run', file)).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(join(options.env.SPECMILL_HOME!, 'store'))).toBe(false);
});

test('a bad log level is refused before anything is stored', async () => {
  const { options } = await setUp(specOf([{}]), ownFile, 'embedded');
  const env = { ...options.env, SPECMILL_LOG_LEVEL: 'verbose' };
  expect(await runCli(['run', 'plan.md'], { ...options, env })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/^SPECMILL_LOG_LEVEL is "verbose"/),
  });
  expect(existsSync(join(options.env.SPECMILL_HOME!, 'store'))).toBe(false);
});

test('a home that is a file is refused with the remedy', async () => {
  const { repo, options } = await setUp(specOf([{ file: '1.txt' }]));
  const env = { ...options.env, SPECMILL_HOME: join(repo.path, 'work.txt') };
  const { exitCode, stderr } = await runCli(['run', 'plan.md'], { ...options, env });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('Set SPECMILL_HOME to a writable folder.')]);
});

test('with no key, run points to the demo, unless every task is ticked', async () => {
  const { repo, bare } = await setUp(specOf([{}]));
  expect(await runCli(['run', 'plan.md'], bare)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/ANTHROPIC_API_KEY[\s\S]*npm run demo/),
  });

  await repo.write({ 'plan.md': '# Done\n\n- [x] T001 Add a\n- [x] T002 Add b\n' });
  expect(await runCli(['run', 'plan.md'], bare)).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('nothing to build'),
  });
});

test('with no key, resume and retry of a complete build say that there is nothing to do', async () => {
  const { cli, bare } = await setUp(specOf([{}]));
  const { buildId } = JSON.parse((await cli('run', 'plan.md', '-n', '--json')).stdout);
  expect((await runCli(['resume', buildId], bare)).stderr).toContain('nothing to resume');
  expect((await runCli(['retry', buildId, '1'], bare)).stderr).toContain('Task 1 is completed');
});

test('a build that does not complete exits 1 and says what to type, and status and logs show why', async () => {
  const { cli } = await setUp(specOf([{ check: 'cat missing.txt' }, { needs: [1] }, {}]));
  const run = await cli('run', 'plan.md', '-n');
  const id = /Build (\w+)/.exec(run.stdout)![1]!;
  expect(run.exitCode).toBe(1);
  expect(run.stdout).toMatch(/partial: 1 of 3 tasks landed[\s\S]*Cost: \$[\s\S]*escalated[\s\S]*blocked/);
  expect(run.stdout).toContain(`specmill retry ${id} 1 --hint`);
  expect(Math.max(...run.stdout.split('\n').map((line) => line.length))).toBeLessThanOrEqual(80);

  expect((await cli('logs', id, '1', '--transcript')).stdout).toMatch(
    /Attempt 1[\s\S]*prompt[\s\S]*\+x[\s\S]*missing\.txt: No such file[\s\S]*Attempt 3/,
  );
  expect(JSON.parse((await cli('status', '--json')).stdout)).toMatchObject([
    { buildId: id, status: 'partial' },
  ]);
  expect(await cli('status', 'nope')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('no build nope'),
  });
});

test.each(backends)('Ctrl-C leaves a build that -c goes on with (%s)', async (backend) => {
  const waiting = latch();
  let interrupted = false;
  const script = async (request: any) => {
    if (request.taskId === '2' && !interrupted) {
      waiting.open();
      await once(request.signal, 'abort');
    }
    return ownFile(request);
  };
  const { repo, cli, options } = await setUp(specOf([{}, { needs: [1] }]), script, backend);
  const run = startCli(['run', 'plan.md', '-n', '--check', 'test -e work.txt'], options);
  await waiting.opened;
  interrupted = true;
  run.kill('SIGINT');
  expect(await run.ended).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/cancelled[\s\S]*specmill resume/),
  });

  const again = await cli('run', 'plan.md', '-c', '--json');
  expect(JSON.parse(again.stdout)).toMatchObject({
    status: 'completed',
    results: [{ verified: true }, { verified: true }],
  });
  expect(await tasksOn(repo, BRANCH)).toEqual(['1', '2']);
});

test.runIf(backends.includes('servers'))(
  'three workers that share no disk finish an enqueued build',
  async () => {
    const { repo, options, bare } = await setUp(
      specOf([{}, { needs: [1] }, { needs: [1] }, { needs: [2, 3] }]),
      ownFile,
      'servers',
    );
    const workers = ['generate', 'write', 'validate'].map((stage) => {
      const { env } = stage === 'generate' ? options : bare;
      return startCli(['worker', '--stage', stage], {
        env: { ...env, SPECMILL_HOME: `${env.SPECMILL_HOME}-${stage}` },
      });
    });
    const { stdout: id } = await runCli(['enqueue', 'plan.md', '-n', '--check', 'test -e work.txt'], bare);
    const status = await runCli(['status', id, '--wait', '--json'], bare);

    expect(JSON.parse(status.stdout)).toMatchObject({ status: 'completed', tasksCompleted: 4 });
    expect(await tasksOn(repo, BRANCH)).toHaveLength(4);
    for (const worker of workers) worker.kill('SIGTERM');
    expect((await Promise.all(workers.map(({ ended }) => ended))).map(({ exitCode }) => exitCode)).toEqual([
      0, 0, 0,
    ]);
  },
);

test('the bundled CLI has the parser for each kind of file that the model writes', async () => {
  const files = { 'a.md': '# A\n', 'a.yml': 'a: 1\n', 'a.json': '{}\n', 'a.py': 'a = 1\n' };
  const { repo, cli } = await setUp(`---\nid: parsers\n---\n${specOf([{}])}`, (request: any) =>
    writes(request, files),
  );
  const { exitCode, stdout } = await cli('run', 'plan.md', '-n', '--json');
  expect(exitCode).toBe(0);
  const changed = await repo.git('diff', '--name-only', 'main', JSON.parse(stdout).branch);
  expect(changed.split('\n')).toEqual(Object.keys(files).sort());
});
