import { rm } from 'node:fs/promises';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { tasksOn } from '../support/spec.ts';
import { createTestEnv, oneBackend } from '../support/store.ts';

/** The demo keeps its repository for the user to look at, so the test removes it. */
async function runDemo(...flags: string[]) {
  const { env, cleanup } = await createTestEnv(oneBackend);
  onTestFinished(cleanup);
  const run = execa({ env, extendEnv: false });
  const ended = await run({ reject: false })`npm run --silent demo -- ${flags}`;
  const [, folder] = /^Repository: (.*specmill-demo-\w+)/m.exec(ended.stderr) ?? expect.fail(ended.stderr);
  onTestFinished(() => rm(folder!, { recursive: true }));
  return { ...ended, env, run };
}

test("the demo leaves a commit for each task, and the example's tests pass on its branch", async () => {
  const { exitCode, stdout, stderr, run } = await runDemo('--json');
  expect(exitCode, stderr).toBe(0);

  const { repo, branch, results, status } = JSON.parse(stdout);
  expect(stderr).toContain('scripted replies');
  expect(status).toBe('completed');
  expect(results.map(({ attempts }: any) => attempts)).toEqual([1, 1, 2, 1, 1, 1, 1]);
  // The README quotes these.
  expect(results.map(({ evidence }: any) => evidence).sort()).toEqual([
    'checked',
    ...Array(6).fill('proved'),
  ]);
  const git = async (...args: string[]) => (await run('git', args, { cwd: repo })).stdout;
  expect((await tasksOn({ git }, branch)).sort()).toEqual([...'1234567']);
  await git('switch', branch);
  expect((await run('npm', ['test'], { cwd: repo })).stdout).toMatch(/pass 8\n/);
});

test('a demo that stops says where its build is kept', async () => {
  const { stdout, stderr, env } = await runDemo('--budget', '0.01', '--check', 'true');

  expect(stdout).toContain('specmill resume');
  expect(stderr).toContain(`SPECMILL_HOME=${env.SPECMILL_HOME} npm run specmill --`);
});
