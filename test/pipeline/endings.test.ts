import { expect, test } from 'vitest';
import { findSyntaxErrors } from '../../adapters/syntax/errors.ts';
import { formatSummary } from '../../cli/print/summary.ts';
import { calls, create, finish, type Reply, replace, says, withUsage } from '../stand-ins/model/replies.ts';
import { toolResults } from '../stand-ins/model/request.ts';
import { startPipeline } from '../support/pipeline.ts';
import { createRepo } from '../support/repo.ts';
import { specOf, statusesOf, type TaskSketch } from '../support/spec.ts';

/** Each task's replies by turn, the last one repeating, in every attempt. */
async function buildWith(
  files: Record<string, string>,
  tasks: (TaskSketch & { replies: Reply[] })[],
  config = {},
) {
  const repo = await createRepo({
    'specmill.config.json': JSON.stringify({ check: 'true', ...config }),
    ...files,
  });
  const { build, model } = await startPipeline({
    script({ taskId, turn }) {
      const { replies } = tasks[Number(taskId) - 1]!;
      return replies[turn - 1] ?? replies.at(-1)!;
    },
  });
  const result = await build(repo, specOf(tasks));
  const askedOf = (id: number) => model.requests.filter(({ taskId }) => taskId === `${id}`);
  return { result, askedOf, show: (path: string) => repo.show(result.branch, path), repo };
}

test('an attempt ends as done, with no change or with a question, and never by words alone', async () => {
  const { result, askedOf, show } = await buildWith({ 'a.js': 'one();\n'.repeat(30) }, [
    { replies: [calls(create('b.txt', 'b\n'), finish('done', 'Made b.', ['It is only a letter.']))] },
    { needs: [1], replies: [calls(finish('no_change', 'Task 1 did it.'))] },
    { needs: [2], replies: [calls(finish('blocked', 'Which colour?'))] },
    { check: 'true', replies: [says('This cannot be done.')] },
    { file: 'a.js', replies: [says('Nothing needs changing, as it says:\n\n```js\none();\n```\n')] },
    { file: 'a.js', replies: [says('Run this:\n\n```bash\nnpm install x\n```\n')] },
    {
      file: 'c.txt',
      action: 'CREATE',
      replies: [calls(finish('no_change', 'It is there.')), calls(finish('blocked', 'No.'))],
    },
    { check: 'false', replies: [calls(finish('no_change', 'It passes.'))] },
  ]);
  expect(Object.values(statusesOf(result))).toEqual(['completed', 'skipped', ...Array(6).fill('escalated')]);
  expect(result.results.slice(0, 3)).toMatchObject([
    { summary: 'Made b.', caveats: ['It is only a letter.'] },
    { note: 'Task 1 did it.', verified: false, commit: null },
    { attempts: 1, error: expect.stringContaining('Which colour?') },
  ]);
  expect([askedOf(1).length, await show('a.js')]).toEqual([1, 'one();\n'.repeat(30)]);
  expect(askedOf(3)[0]!.text).toMatch(
    /Task 1 did it\.[\s\S]*Made b\.[\s\S]*caveats:\n- It is only a letter\./,
  );
  expect(toolResults(askedOf(7)[1]!)[0]!.text).toContain('c.txt');
  expect(formatSummary(result, [])).toMatch(/It is only a letter\.[\s\S]*Which colour\?/);
});

test('a repair is shown what was said of the edits, so that no caveat is lost unseen', async () => {
  const { build, model } = await startPipeline({
    script: ({ attempt }) =>
      attempt === 1
        ? calls(create('a.txt', 'a\n'), finish('done', 'Made a.', ['Untried on Windows.']))
        : calls(create('b.txt', 'b\n'), finish('done', 'Added b.')),
  });
  const result = await build(await createRepo({ 'README.md': 'hi\n' }), specOf([{ check: 'test -f b.txt' }]));

  expect(model.requests.at(-1)!.text).toContain('Summary: Made a.\nCaveats:\n- Untried on Windows.');
  expect(result.results).toMatchObject([
    { summary: 'Made a.\n\nAdded b.', caveats: ['Untried on Windows.'] },
  ]);
});

test('a repair of edits that were never summed up is asked to describe them too', async () => {
  const { build, model } = await startPipeline({
    script: ({ attempt, turn }) =>
      attempt === 1 ? calls(create(`a${turn}.txt`, 'a\n')) : calls(finish('done', 'Made them.')),
  });
  const result = await build(await createRepo({ 'specmill.config.json': '{"maxTurns": 2}' }), specOf([{}]));

  expect(result.results).toMatchObject([{ status: 'completed', attempts: 2 }]);
  expect(model.requests.at(-1)!.text).toMatch(/- a2\.txt\s+Nothing has been said of those edits/);
});

test('a task in a loop is stopped early, or by its own budget, and the rest go on', async () => {
  const { result, askedOf } = await buildWith(
    { 'a.js': 'one();\n' },
    [
      { replies: [calls(replace('a.js', 'missing', 'x'))] },
      { replies: [withUsage(calls(create('b.txt', 'b\n')), { output_tokens: 20_000 })] },
      { replies: [calls(create('c.txt', 'c\n'), finish('done', 'Made c.'))] },
    ],
    { taskBudgetUsd: 1 },
  );
  expect(statusesOf(result)).toEqual({ 1: 'escalated', 2: 'escalated', 3: 'completed' });
  expect([askedOf(1).length, askedOf(2).length]).toEqual([12, 3]);
  expect(result.results[1]!.error).toContain('taskBudgetUsd');
});

test('one call moves a folder or replaces every match, and a refused edit leaves the others', async () => {
  const suite = "test('adds', () => { assert.equal(add(1, 1), 2); });\n";
  const files = { 'old/a.js': 'old();\n'.repeat(30), 'old/b.bin': '\0\x01', 'a.test.js': suite };
  const { askedOf, show, repo, result } = await buildWith(files, [
    {
      replies: [
        calls(
          { name: 'move_file', input: { from: '/repo/old', to: 'new' } },
          { name: 'replace_all', input: { path: 'new/a.js', old_str: 'old', new_str: 'fresh' } },
          replace('a.test.js', 'test(', 'test.skip('),
          finish('done', 'Too soon.'),
        ),
        calls(finish('done', 'Moved it.')),
      ],
    },
  ]);
  expect(toolResults(askedOf(1)[1]!).map(({ isError }) => isError)).toEqual([false, false, true, true]);
  expect(await repo.git('ls-tree', '-r', '--name-only', result.branch, 'old', 'new')).toBe(
    'new/a.js\nnew/b.bin',
  );
  expect([await show('new/a.js'), await show('a.test.js')]).toEqual(['fresh();\n'.repeat(30), suite]);
});

test('an edit lands at the indentation of the lines that it replaces', async () => {
  const source = (body: string) => `def f():\n    if a:\n${body}    return 1\n`;
  const edits = [
    ['    one()', '    one()\n    two()'],
    ['one()', 'one()\ntwo()'],
    ['one()', 'one()\n        two()'],
    ['            one()', '            one()\n            two()'],
  ];
  const files = Object.fromEntries(edits.map((_, index) => [`${index}.py`, source('        one()\n')]));
  const replies = [
    calls(...edits.map(([from, to], index) => replace(`${index}.py`, from!, to!))),
    says('Done.'),
  ];
  const { show, askedOf } = await buildWith(files, [{ replies }]);
  const [before, after] = [source('        one()\n'), source('        one()\n        two()\n')];
  expect(await Promise.all(Object.keys(files).map(show))).toEqual([after, before, after, after]);
  expect(toolResults(askedOf(1)[1]!)[1]!.text).toContain('That line is indented');
});

test.each([
  ['a.ipynb', '{\n"a": 1\n"b": 2}', 3],
  ['.babelrc', '// Fine\n{"a" 1}', 2],
  ['.prettierrc', 'a: 1\na: 2\n', 2],
  ['a.jsonl', '{}\n{\n', 2],
  ['CITATION.cff', 'a: 1\na: 2\n', 2],
  ['a.md', '---\na: 1\na: 2\n---\nText: [\n', 3],
])('a syntax error in %s is named with its line', async (path, text, line) => {
  expect((await findSyntaxErrors(path, text))[0]).toMatchObject({ line });
});
