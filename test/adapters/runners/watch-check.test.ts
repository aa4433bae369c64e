import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nameFailure } from '../../../core/checks/failures.ts';
import { failuresOf } from '../../../core/checks/verdict.ts';
import { has, useChecker } from '../../support/checker.ts';
import { testsEverything } from '../../support/everything.ts';
import { createRepo } from '../../support/repo.ts';
import { NODE_TEST, SUITES, type Suite } from './suites.ts';

const open = useChecker();
const WHOLE = 'the check as a whole';
const ENV = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  // Java's optimizing compiler would take half of the time of so short a run.
  JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
};

async function runOnce({
  check,
  setup,
  files,
  reports,
}: Pick<Suite, 'check' | 'setup' | 'files' | 'reports'>) {
  // Programs from npm lie in this checkout, which the sandbox hides if it is in the home folder.
  const sandbox = { mode: setup ? 'off' : 'auto', env: ['JAVA_TOOL_OPTIONS'] };
  const { verdicts } = await open(
    await createRepo(files),
    {
      projects: [{ dir: '.', check, setup: setup ?? [], reports }],
      sandbox,
    },
    { env: ENV },
  );
  const [verdict] = await verdicts({ afresh: true });
  return { ...verdict!, names: failuresOf(verdict!).map(nameFailure) };
}

for (const [name, suite] of Object.entries(SUITES)) {
  const isThere = suite.needs.includes('/') ? testsEverything || existsSync(suite.needs) : has(suite.needs);
  test.runIf(isThere)(`${name} is itemised to its end`, async () => {
    const { names, tests, failures, cutShort, output } = await runOnce(suite);
    expect({ names, passed: tests?.passed, cutShort }, output).toEqual({
      names: suite.failures,
      passed: suite.passed,
      cutShort: false,
    });
    if (suite.passed) expect(failures![0]!.message).toContain('two is not three');
    // Each of these projects has one fault on each line.
    else expect(failures!.map(({ line }) => line)).toEqual(names.map((_, index) => index + 1));
  });
}

test.each([
  ['a later step that did not run', 'node --test && node other.js', { cutShort: true, isExplained: true }],
  ['a later step that failed too', 'node --test; node other.js', { isExplained: false }],
  ['a runner that was killed', 'node --test; kill -9 $$', { cutShort: true, isExplained: false }],
])('a known failure does not hide %s', async (_, script, expected) => {
  const files = {
    'package.json': JSON.stringify({ scripts: { test: script } }),
    'a.test.js': NODE_TEST,
    'other.js': 'process.exit(1)',
  };
  const { names, cutShort } = await runOnce({ check: 'npm test', files });
  expect(names).toContain('a.test.js: sums > is wrong');
  expect({ cutShort, isExplained: !names.includes(WHOLE) }).toMatchObject(expected);
});

test('a check sees neither the records of the one before it, nor what that did to the hooks', async () => {
  const { verdicts } = await open(await createRepo({ 'a.test.js': NODE_TEST }), { check: 'node --test' });
  const names = async () => failuresOf((await verdicts({ afresh: true }))[0]!).map(nameFailure);
  for (const _ of [1, 2]) expect(await names()).toEqual(['a.test.js: sums > is wrong']);

  const command = ': > "$(dirname "$(command -v node)")/../preload.cjs"';
  const [emptied] = await verdicts({ ownChecks: [{ command, expected: null }], projectChecks: false });
  expect(emptied).toMatchObject({ passed: true });
  expect(await names()).toEqual(['a.test.js: sums > is wrong']);
});

test('a runner that a test starts does not pass for the project’s', async () => {
  const outer = `require('node:test').test('starts a runner', () => {
    require('child_process').spawnSync('node', ['--test', 'fixture/red.js'], { env: { ...process.env, NODE_TEST_CONTEXT: undefined } });
  });`;
  const verdict = await runOnce({
    check: 'node --test a.test.js',
    files: { 'a.test.js': outer, 'fixture/red.js': NODE_TEST },
  });
  expect(verdict).toMatchObject({ passed: true, tests: { passed: 1 } });
});

test('a report that is broken, or left from before, excuses nothing', async () => {
  const report = '<testsuite><testcase name="old"><failure/></testcase></testsuite>';
  const reports = ['*.xml'];
  expect((await runOnce({ check: 'false', reports, files: { 'old.xml': report } })).names).toEqual([WHOLE]);
  expect(
    (await runOnce({ check: 'echo "<testsuite" > new.xml; false', reports, files: { a: '' } })).names,
  ).toEqual([WHOLE]);
});
