import { cp, mkdtemp, readFile, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { CASES, evaluate, formatTotals, listCases } from '../../bench/eval/evaluate.ts';
import { runHiddenTests } from '../../bench/eval/hidden-tests.ts';
import { writes } from '../stand-ins/model/replies.ts';
import { startModel } from '../stand-ins/model/server.ts';
import { cliCommand } from '../support/cli-command.ts';
import { createTestEnv } from '../support/store.ts';

const SOLUTIONS = fileURLToPath(new URL('./fixtures/eval-solutions', import.meta.url));

test.each(await listCases())(
  '%s: the hidden tests fail at the start, and a solution passes them and its checks',
  async (name) => {
    const folder = await realpath(await mkdtemp(join(tmpdir(), 'specmill-test-')));
    onTestFinished(() => rm(folder, { recursive: true }));
    await cp(join(CASES, name, 'repo'), folder, { recursive: true });
    expect(await runHiddenTests(join(CASES, name), folder)).toMatch(/Error/);

    await cp(join(SOLUTIONS, name), folder, { recursive: true });
    expect(await runHiddenTests(join(CASES, name), folder)).toBeNull();
    const checks = (await readFile(join(CASES, name, 'plan.md'), 'utf8')).match(/checks\/\w+\.mjs/g)!;
    await Promise.all(checks.map((check) => execa(process.execPath, [check], { cwd: folder })));
  },
);

test('the eval counts a repair, and catches code that only passes the checks it can see', async () => {
  const files: Record<string, string[]> = { memo: ['lru', 'memoize'], durations: ['parse', 'format'] };
  const model = await startModel(async (request) => {
    const name = request.text.includes('# Memo') ? 'memo' : 'durations';
    const path = `src/${files[name]![Number(request.taskId) - 1]}.mjs`;
    if (path === 'src/lru.mjs' && request.attempt === 1) return writes(request, { [path]: 'export {};\n' });
    if (path === 'src/format.mjs')
      return writes(request, { [path]: "export const format = () => '1m30s';\n" });
    return writes(request, { [path]: await readFile(join(SOLUTIONS, name, path), 'utf8') });
  });
  const { env, cleanup } = await createTestEnv('embedded');
  onTestFinished(model.close);
  onTestFinished(cleanup);

  const report = await evaluate({
    cli: cliCommand,
    env: { ...env, ...model.env },
    names: Object.keys(files),
    runArgs: ['--no-refine', '--budget', '5'],
  });
  expect(report.results).toMatchObject([
    { build: { status: 'completed' }, hiddenFailure: null },
    { build: { status: 'completed' }, hiddenFailure: expect.stringContaining('AssertionError') },
  ]);
  expect(
    formatTotals(report)
      .split('\n')
      .map((line) => line.replace(/ {2,}/, ': ')),
  ).toEqual([
    'Hidden tests: 1 of 2 specs pass',
    'First-attempt rate: 75% (3 of 4 tasks)',
    'Retry rate: 25% (1 of 4 tasks)',
    'Escalation rate: 0% (0 of 4 tasks)',
    'Check pass rate: 80% (4 of 5 candidates)',
    expect.stringMatching(/^Cost: \$0\.\d*[1-9]/),
  ]);
  expect(model.requests.filter(({ text }) => text.includes('hidden.mjs'))).toEqual([]);
});
