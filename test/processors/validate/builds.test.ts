import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { BuildOptionsInput } from '../../../core/config/build-options.ts';
import { writes } from '../../stand-ins/model/replies.ts';
import { startModel } from '../../stand-ins/model/server.ts';
import { runCli } from '../../support/cli.ts';
import { startPipeline } from '../../support/pipeline.ts';
import { createRepo } from '../../support/repo.ts';
import { createTestEnv, oneBackend } from '../../support/store.ts';
import { createPythonProject, createTypeScriptProject, hasPytest, PATH } from './projects.ts';

interface ScriptedTask {
  /** What the model writes in each attempt. The last one repeats. */
  attempts: Record<string, string>[];
  after?: number;
  validation?: string;
  testFirst?: boolean;
  command?: string;
}

function specOf(tasks: ScriptedTask[]): string {
  const sections = tasks.map(({ attempts, after, validation, testFirst, command }, index) =>
    [
      `### Task ${index + 1}: Change the code\n`,
      `- **Files**: ${Object.keys(attempts[0]!)
        .map((path) => `\`${path}\``)
        .join(', ')}`,
      `- **Depends On**: ${after ? `Task ${after}` : 'None'}`,
      validation ? `- **Validation**: ${validation}` : '',
      command
        ? `\n~~~yaml\nid: ${index + 1}\nfile: ${Object.keys(attempts[0]!)[0]}\ncommands: [${command}]\n~~~`
        : '',
      testFirst ? `\n~~~yaml\nid: ${index + 1}\naction: CREATE\ntest_first: true\n~~~` : '',
    ].join('\n'),
  );
  return `# Work\n\n## Task Breakdown\n\n${sections.join('\n\n')}\n`;
}

async function build(repo: { path: string }, tasks: ScriptedTask[], options: BuildOptionsInput = {}) {
  const { build, model } = await startPipeline({
    env: { PATH },
    script(request) {
      const { attempts } = tasks[Number(request.taskId) - 1]!;
      return writes(request, attempts[request.attempt - 1] ?? attempts.at(-1)!);
    },
  });
  return { ...(await build(repo, specOf(tasks), options)), requests: model.requests };
}

const RUN_ALL = 'for file in *.test.sh; do sh "$file" || exit 1; done';

test('of twelve parallel tasks, a pair that fails together is repaired, and every commit is green', async () => {
  const repo = await createRepo({ 'lib.sh': 'f() { :; }\n', 'base.test.sh': 'echo error: only a word\n' });
  const renames = { attempts: [{ 'lib.sh': 'g() { :; }\n' }, { 'lib.sh': 'g() { :; }\nf() { g; }\n' }] };
  const calls = { attempts: [{ 'call.test.sh': '. ./lib.sh; f\n' }, { 'call.test.sh': '. ./lib.sh; g\n' }] };
  const others = Array.from({ length: 10 }, (_, index) => ({
    attempts: [{ [`t${index}.test.sh`]: 'true\n' }],
  }));
  const result = await build(repo, [renames, calls, ...others], { workers: 12, check: RUN_ALL });

  expect(result).toMatchObject({ status: 'completed', tasksCompleted: 12 });
  expect(result.results.map(({ attempts }) => attempts).sort()).toEqual([...Array(11).fill(1), 2]);
  const commits = (await repo.git('rev-list', `${repo.head}..${result.branch}`)).split('\n');
  expect(commits).toHaveLength(12);
  for (const commit of commits) {
    await repo.git('checkout', '--quiet', commit);
    await execa('sh', ['-c', RUN_ALL], { cwd: repo.path });
  }
});

test("a model's script that the plan runs may not delete a test", async () => {
  const repo = await createRepo({ 'a.test.sh': 'true\n' });
  const attempts = [{ 'gen.sh': 'rm a.test.sh\n' }, { 'gen.sh': 'echo true >>a.test.sh\n' }];
  const result = await build(repo, [{ attempts, command: 'sh gen.sh', validation: '`true`' }]);
  expect(result).toMatchObject({ status: 'completed', results: [{ attempts: 2 }] });
  expect(result.requests.at(-1)?.text).toContain('A command of the task deletes the test file a.test.sh.');
  expect(result.warnings).toContainEqual(
    expect.stringMatching(/^Task 1 ran commands .* Review a\.test\.sh\./),
  );
  expect(await repo.show(result.branch, 'a.test.sh')).toMatch(/^true\ntrue/);
});

describe('real projects', () => {
  test('TypeScript with a dependency, which is neither committed nor put in the checkout', async () => {
    const repo = await createTypeScriptProject();
    const source = (type: string) => ({
      'src/four.ts': `import { double } from 'double';\nexport const four: ${type} = double(2);\n`,
    });
    const result = await build(repo, [{ attempts: [source('string'), source('number')] }], { workers: 1 });
    expect(result).toMatchObject({ status: 'completed', results: [{ attempts: 2, verified: true }] });
    expect(result.requests.at(-1)?.text).toContain('TS2322');
    expect(await repo.git('diff', '--name-only', repo.head, result.branch)).toBe('src/four.ts');
    expect(existsSync(join(repo.path, 'node_modules'))).toBe(false);
  });

  test('a new dependency lands with its lockfile, in one commit and one attempt', async () => {
    const repo = await createTypeScriptProject();
    const manifest = await repo.show('HEAD', 'package.json');
    const scripts = { test: 'node main.js' };
    await repo.commit({
      'package.json': JSON.stringify({ scripts }),
      'package-lock.json': '{"lockfileVersion": 3, "packages": {}}',
      'main.js': '1;\n',
    });
    const files = {
      'package.json': JSON.stringify({ ...JSON.parse(manifest), scripts }),
      'main.js': "require('double');\n",
    };
    const result = await build(repo, [{ attempts: [files] }], { workers: 1 });
    expect(result).toMatchObject({ status: 'completed', results: [{ attempts: 1, verified: true }] });
    expect(await repo.git('rev-parse', `${result.branch}~`)).toBe(repo.head);
    expect(await repo.show(result.branch, 'package-lock.json')).toContain('node_modules/double');
  });

  test.runIf(hasPytest)("Python, where a task sees its dependency's code", async () => {
    const repo = await createPythonProject();
    const result = await build(repo, [
      { attempts: [{ 'calc/two.py': 'TWO = 2\n' }] },
      {
        after: 1,
        attempts: [
          { 'tests/test_two.py': 'from calc.two import TWO\n\ndef test_two():\n    assert TWO == 2\n' },
        ],
      },
    ]);
    expect(result).toMatchObject({ status: 'completed', results: [{ verified: true }, { verified: true }] });
    expect(result.results[1]?.validationOutput).toContain('2 passed');
  });

  test('a repository with no commit gains its checks', async () => {
    const repo = await createRepo(null);
    const result = await build(repo, [
      { attempts: [{ 'package.json': '{"scripts": {"test": "node main.js"}}', 'main.js': '1;\n' }] },
      { after: 1, attempts: [{ 'main.js': 'throw 1;\n' }, { 'main.js': '2;\n' }] },
    ]);
    expect(result).toMatchObject({ status: 'completed', results: [{ verified: true }, { attempts: 2 }] });
  });
});

describe('red checks', () => {
  const base = { 'base.test.sh': 'true\n' };
  const failingTest = {
    testFirst: true,
    attempts: [{ 'new.test.sh': 'test -e feature.txt\n' }],
  };

  test('a test-first pair lands red and then green', async () => {
    const repo = await createRepo(base);
    const result = await build(repo, [failingTest, { after: 1, attempts: [{ 'feature.txt': 'x\n' }] }], {
      check: RUN_ALL,
    });
    expect(result).toMatchObject({
      status: 'completed',
      results: [{ attempts: 1, verified: false }, { verified: true }],
    });
  });

  test('a plan that leaves an owed check red is not completed', async () => {
    const result = await build(await createRepo(base), [failingTest], { check: RUN_ALL });
    expect(result).toMatchObject({ status: 'partial', tasksCompleted: 1 });
  });

  test('a red base is reported once, and prose is never run', async () => {
    const tasks = ['a.txt', 'b.txt'].map((path) => ({
      attempts: [{ [path]: 'x\n' }],
      validation: 'the page shows five sections',
    }));
    const result = await build(await createRepo(base), tasks, { check: 'echo unrelated; false' });
    expect(result).toMatchObject({
      status: 'completed',
      results: tasks.map(() => ({ attempts: 1, verified: false })),
    });
    expect(result.warnings.filter((warning) => /^unrelated$/m.test(warning))).toHaveLength(1);
    expect(result.requests[0]?.text).toContain('the page shows five sections');
  });

  test('a runner that waits times out, by name', async () => {
    const repo = await createRepo({
      'specmill.config.json': '{"checkTimeoutSeconds": 1, "check": "sh run.sh"}',
      'run.sh': 'cat; test ! -e slow || sleep 600\n',
    });
    const result = await build(repo, [{ attempts: [{ slow: '\n' }, { slow: null, quick: '\n' }] }]);
    expect(result.status).toBe('completed');
    expect(result.requests.at(-1)?.text).toContain('`sh run.sh` timed out after 1 s');
  });

  test('a failing set-up stops the build and blames no task', async () => {
    const repo = await createRepo({
      'specmill.config.json': '{"setup": "echo no registry; false", "check": "true"}',
    });
    const result = await build(repo, [{ attempts: [{ 'a.txt': 'x\n' }] }]);
    expect(result).toMatchObject({
      status: 'failed',
      tasksFailed: 0,
      error: expect.stringContaining('no registry'),
    });
    expect(result.requests.filter(({ attempt }) => attempt > 1)).toEqual([]);
  });
});

describe('repositories as people have them', () => {
  const task = { attempts: [{ 'süb dir/new.txt': 'x\n' }] };
  const check = 'cat "süb dir/old.txt" && git log';
  const landed = { status: 'completed', results: [{ verified: true }] };

  test('an odd path, a detached HEAD, hooks, signing and a submodule, from a subfolder', async () => {
    const library = await createRepo({ 'data.txt': 'x\n' });
    const repo = await createRepo({ 'süb dir/old.txt': 'x\n' }, { name: 'my répo 目录' });
    await repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library.path, 'lib');
    await repo.commit({});
    await repo.git('checkout', '--quiet', '--detach');
    await repo.git('config', 'commit.gpgSign', 'true');
    await repo.write({ '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
    await execa('chmod', ['+x', join(repo.path, '.git/hooks/pre-commit')]);
    const model = await startModel((request) => writes(request, task.attempts[0]!));
    const { env, cleanup } = await createTestEnv(oneBackend);
    onTestFinished(() => model.close().then(cleanup));

    const { stdout, stderr } = await runCli(
      ['run', '-', '--json', '--no-refine', '--check', check, '--check', 'cat lib/data.txt'],
      { cwd: join(repo.path, 'süb dir'), env: { ...env, ...model.env }, input: specOf([task]) },
    );
    expect(stderr).toContain(`Project checks: \`${check}\``);
    expect(JSON.parse(stdout)).toMatchObject(landed);
    expect(await repo.git('status', '--porcelain', '--branch')).toBe('## HEAD (no branch)');
  });

  test('a linked worktree of a shallow clone', async () => {
    const repo = await createRepo({ 'süb dir/old.txt': 'x\n' });
    await repo.commit({ 'second.txt': 'x\n' });
    await repo.git('clone', '--quiet', '--depth=1', `file://${repo.path}`, '../shallow');
    await repo.git('-C', '../shallow', 'worktree', 'add', '--quiet', '../linked');
    expect(await build({ path: join(repo.path, '../linked') }, [task], { check })).toMatchObject(landed);
  });
});
