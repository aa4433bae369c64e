import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SHARED_PREFIX } from '../../adapters/queue/queues.ts';
import { formatSummary } from '../../cli/print/summary.ts';
import { continueBuild } from '../../processors/conduct/control/continue.ts';
import { writes } from '../stand-ins/model/replies.ts';
import { startPipeline } from '../support/pipeline.ts';
import { commitOn, createRepo } from '../support/repo.ts';
import { latch, specOf } from '../support/spec.ts';
import { lib, project, start, suite } from './node-project.ts';

const BRANCH = 'specmill/test-plan';

/** A claim that is false the first time that it is made of a value, in any worktree. */
async function flakesOnce(value: string) {
  const folder = await mkdtemp(join(tmpdir(), 'specmill-flake-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const path = `${JSON.stringify(`${folder}/`)} + ${value}`;
  return `require('fs').existsSync(${path}) || require('fs').writeFileSync(${path}, '')`;
}

test('beside an old red test and a flake on the base, a task is blamed for the test that it breaks', async () => {
  const repo = await project(
    { 'old.test.js': suite({ 'was always red': 'false', 'comes and goes': await flakesOnce('"base"') }) },
    { sandbox: { mode: 'off' } },
  );
  const { build, model } = await start([lib({ one: 2 }), lib({ one: 1, two: 2 })]);
  const result = await build(repo, specOf([{ file: 'lib.js' }]));

  expect(result).toMatchObject({
    status: 'completed',
    results: [{ attempts: 2, verified: true, doubts: [] }],
  });
  const shown = model.requests.at(-1)!.text;
  expect(shown).toContain('1 failure to mend in `node --test`:\n- one.test.js: has one');
  expect(shown).toMatch(/failed before the build.*\n- old.test.js\n/);
  expect(shown).toContain('Its 1 other failure came before this task.');
  expect(result.warnings.filter((warning) => warning.includes('was always red'))).toHaveLength(1);
  expect(formatSummary(result, [])).toContain('Tests: 2 passed, 1 failing before the build, 1 flaky');
});

test('a task that adds a field to a type is not blamed for an old error that spells the type out', async () => {
  const tsc = join(process.cwd(), 'node_modules/.bin/tsc');
  const repo = await createRepo({
    'specmill.config.json': JSON.stringify({ check: tsc, sandbox: { mode: 'off' } }),
    'tsconfig.json': '{"compilerOptions": {"noEmit": true, "types": []}}',
    'shop.ts': 'export const shop = { name: "a" };\n',
    'old.ts': 'import { shop } from "./shop";\nshop.owner;\n',
  });
  const { build } = await startPipeline({
    script: (request) => writes(request, { 'shop.ts': 'export const shop = { open: true, name: "a" };\n' }),
  });

  const result = await build(repo, specOf([{ file: 'shop.ts' }]));

  expect(result).toMatchObject({ status: 'completed', results: [{ attempts: 1 }] });
  expect(result.warnings).toContainEqual(expect.stringContaining(`on type '{ name: string; }'`));
});

test('a right change lands through a flake, which is shown as a doubt', async () => {
  const claim = `!lib.two || ${await flakesOnce('lib.two')}`;
  const repo = await project(
    { 'flaky.test.js': suite({ 'comes and goes': claim }) },
    { sandbox: { mode: 'off' } },
  );
  const { build } = await start([lib({ one: 1, two: 2 })]);
  expect(await build(repo, specOf([{ file: 'lib.js' }]))).toMatchObject({
    status: 'completed',
    results: [
      { attempts: 1, verified: true, doubts: [expect.stringContaining('flaky.test.js: comes and goes')] },
    ],
  });
});

test('a failing test is owed by the facts alone, stays owed under a new check, and is then paid', async () => {
  const repo = await project({});
  const { build, prepare, ended, store, mirrors, model } = await start(
    [{ 'two.test.js': suite({ 'tiene dos': 'lib.two === 2' }) }],
    [{ 'notas.md': 'dos\n' }],
    [lib({ one: 1, two: 2 })],
  );
  const tasks = [
    { title: 'Escribir la prueba', file: 'two.test.js' },
    { title: 'Anotar', file: 'notas.md', needs: [1] },
  ];
  const first = await build(repo, specOf(tasks));
  expect(first).toMatchObject({
    status: 'partial',
    tasksCompleted: 2,
    results: [{ attempts: 1, verified: false }, {}],
  });
  expect(model.requests.find(({ taskId }) => taskId === '2')?.text).toContain('two.test.js: tiene dos');

  const goOn = async (spec: string) => {
    const prepared = await prepare(repo, spec, { check: ['node --test', 'true'] });
    await continueBuild({ store, mirrors }, first.buildId, prepared, SHARED_PREFIX);
    return ended(first.buildId);
  };
  expect(await goOn(specOf(tasks))).toMatchObject({
    status: 'partial',
    error: expect.stringContaining('tiene dos'),
  });
  const paid = await goOn(specOf([...tasks, { title: 'Sumar', file: 'lib.js', needs: [2] }]));
  expect(paid).toMatchObject({ status: 'completed', results: [{}, {}, { verified: true }] });
});

test('a flake is told from a steady failure in a check that stops early', async () => {
  const files = {
    'old.test.js': suite({ 'was always red': 'false', 'comes and goes': await flakesOnce('"base"') }),
  };
  const repo = await project(files, { check: 'node --test && node lib.js', sandbox: { mode: 'off' } });
  const { build } = await start([lib({ one: 1, two: 2 })]);
  expect((await build(repo, specOf([{}]))).tests).toMatchObject({ excused: 1, flaky: 1 });
});

test('an owed test file that never loaded cannot be left out', async () => {
  const repo = await project(
    { 'run.list': 'one.test.js two.test.js' },
    { check: 'node --test $(ls $(cat run.list) 2>/dev/null)' },
  );
  const { build } = await start(
    [{ 'two.test.js': `require('./two.js');\n${suite({ loads: 'lib' })}` }],
    [{ 'run.list': 'one.test.js' }],
  );
  expect(await build(repo, specOf([{}, { needs: [1] }]))).toMatchObject({
    status: 'partial',
    tasksCompleted: 1,
  });
});

test("what someone else's commit breaks is owed, and blames no task", async () => {
  const repo = await project({});
  const pushed = latch();
  const { submit, event, ended } = await startPipeline({
    async script(request) {
      if (request.taskId === '2') await pushed.opened;
      return writes(request, { [`${request.taskId}.txt`]: 'x' });
    },
  });
  const id = await submit(repo, specOf([{}, { needs: [1] }]));
  await event(id, { type: 'task.completed', taskId: '1' });
  await commitOn(repo, BRANCH, lib({ one: 2 }));
  pushed.open();
  expect(await ended(id)).toMatchObject({
    status: 'partial',
    error: expect.stringContaining('one.test.js: has one'),
    results: [{ verified: true }, { status: 'completed', attempts: 1, verified: false }],
  });
});

test('a change that keeps tests from running is blamed, but tests may move or go with their subject', async () => {
  const repo = await project({
    'extra.js': '',
    'extra.test.js': suite({ 'is extra': 'require("./extra.js")' }),
  });
  const moved = { 'one.test.js': null, 'lib.test.js': suite({ 'has one': 'lib.one === 1' }) };
  const { build, model } = await start(
    [{ 'lib.js': 'process.exit(0);\n' }, lib({ one: 1, two: 2 })],
    [{ 'extra.js': null, 'extra.test.js': null }],
    [moved],
  );
  const spec = specOf([
    { file: 'lib.js' },
    { file: 'extra.js', action: 'DELETE', needs: [1] },
    { title: 'Rename one.test.js to lib.test.js', file: 'one.test.js', action: 'DELETE', needs: [2] },
  ]);
  expect(await build(repo, spec)).toMatchObject({
    status: 'completed',
    results: [{ attempts: 2 }, { attempts: 1 }, { attempts: 1 }],
  });
  expect(model.requests.find(({ attempt }) => attempt === 2)?.text).toMatch(
    /has one\n\s+It ran before this change/,
  );
});

test.each([
  ['a narrowed list of files', { 'package.json': '{"scripts": {"test": "node --test one.test.js"}}' }],
  [
    'a script that no longer names them',
    { 'package.json': '{"scripts": {"test": "node --test --test-name-pattern=one"}}' },
  ],
])('%s does not hide a broken test', async (_, cheat) => {
  const files = {
    'package.json': '{"scripts": {"test": "node --test"}}',
    'two.test.js': suite({ 'has no two': '!lib.two' }),
  };
  const { build } = await start([{ ...cheat, ...lib({ one: 1, two: 2 }) }]);
  const spec = specOf([{ title: 'Change the test script', file: 'package.json', action: 'UPDATE' }]);
  expect(await build(await project(files, { check: 'npm test' }), spec)).toMatchObject({
    tasksCompleted: 0,
    results: [{ error: expect.stringContaining('two.test.js: has no two') }],
  });
});

test("a project's check cannot pass on an ignored file that the task's own check wrote", async () => {
  const check = 'test ! -e a.txt || test -e made';
  const repo = await createRepo({ '.gitignore': 'made\n' });
  const { build } = await startPipeline({
    script: (request) => writes(request, { 'a.txt': `${request.attempt}` }),
  });
  const spec = `# Test plan\n\n### Task 1: Write a\n\n- **File**: \`a.txt\`\n- **Validation**: \`touch made\`\n- **Validation**: \`${check}\`\n`;
  expect(await build(repo, spec, { check })).toMatchObject({ status: 'failed', tasksCompleted: 0 });
});
