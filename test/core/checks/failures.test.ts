import { expect, test } from 'vitest';
import { decideCandidate } from '../../../core/checks/decision.ts';
import { listFailures, WHOLE_CHECK } from '../../../core/checks/failures.ts';
import { canBlame, listExcusedFiles, listUnexcused, openLedger } from '../../../core/checks/ledger.ts';
import { baseline, candidateOf, plain, run } from './runs.ts';

function reporting(messages: string[], kind: 'type' | 'lint' = 'type') {
  const diagnostics = messages.map((message, at) => ({
    kind,
    file: 'a.ts',
    line: at + 1,
    rule: 'R1',
    message,
  }));
  const failures = listFailures({ tests: [], diagnostics, cutShort: false, unexplained: false });
  return plain(false, { failures });
}

const rule = (before: string[], after: string[], kind?: 'type' | 'lint'): any =>
  decideCandidate(candidateOf([reporting(after, kind)]), baseline(reporting(before, kind)));

test.each([
  [
    `Interface 'B' incorrectly extends interface '{ id: string; tag: "a" | ... 1 more ... | null; }'.`,
    `Interface 'B' incorrectly extends interface '{ tag: "b" | ... 1 more ... | null; id: string; }'.`,
  ],
  [
    `Type '{ n: number; }' is missing the following properties from type 'Row': id, tag, and 2 more.`,
    `Type '{ n: number; }' is missing the following properties from type 'Row': tag, id, and 3 more.`,
  ],
  [
    `Type '"c"' is not assignable to type '"a" | "b"'. Did you mean '"b"'?`,
    `Type '"c"' is not assignable to type '"b" | "a" | "d"'. Did you mean '"b"'?`,
  ],
  [
    `Property 'x' does not exist on type 'Promise<{ a: 1; }>'.`,
    `Property 'x' does not exist on type 'Promise<{ a: 1; b: 2; }>'.`,
  ],
  [`Type '[A, ... 3 more ..., B]' has no 'x'.`, `Type '[A, ... 4 more ..., B]' has no 'x'.`],
  [`Item "None" of "A | None" has no attribute "x"`, `Item "None" of "A | B | None" has no attribute "x"`],
])('an old error stays excused when only the members of a type differ: %s', (before, after) => {
  for (const kind of ['type', 'lint'] as const) {
    expect(rule([before], [after], kind)).toMatchObject({ type: 'passed', mended: [] });
  }
});

test.each([
  [`Property 'x' does not exist on type '{ a: 1; }'.`, `Property 'y' does not exist on type '{ a: 1; }'.`],
  [`Type '{ a: 1; }' is not assignable to type 'A'.`, `Type '{ a: 1; }' is not assignable to type 'B'.`],
  [`Item "None" of "A | None" has no attribute "x"`, `Item "None" of "A | None" has no attribute "y"`],
  ['Expected 1 arguments, but got 0.', 'Expected 4 arguments, but got 3.'],
  ['`load1` is too complex (12 > 10)', '`load2` is too complex (12 > 10)'],
])('an error that names something else is new: %s', (before, after) => {
  expect(rule([before], [after]).failure.message).toContain(after);
});

test.each([
  [
    'File has too many lines (412). Maximum allowed is 300.',
    'File has too many lines (409). Maximum allowed is 300.',
  ],
  ['`load` is too complex (12 > 10)', '`load` is too complex (13 > 10)'],
])('an old lint error stays excused when only its measure moves: %s', (before, after) => {
  expect(rule([before], [after], 'lint')).toMatchObject({ type: 'passed', mended: [] });
});

const [OLD, FRESH] = ['old', 'fresh'].map((name) => `Type '{ ${name}: 1; }' is not assignable to type 'A'.`);

test.each([
  [[FRESH, OLD], 1],
  [[OLD, FRESH], 2],
])('of two errors of one form, the new one is blamed wherever it stands: %#', (after, line) => {
  const { message, detail } = rule([OLD], after).failure;
  expect(message).toContain(FRESH);
  expect(detail).toContain(`1 failure to mend in \`npm test\`:\n- a.ts: R1: ${FRESH} (line ${line})`);
});

test('where two errors read the same, the model gets both lines and is told to leave neither', () => {
  const { detail } = rule([OLD], [OLD, OLD]).failure;
  expect(detail).toMatch(/to mend.*\n.*\(line 2\)\n\n.*much the same:\n.*\(line 1\)/);
  expect(detail).not.toContain('Leave');
});

test('mending an excused error leaves an owed one of the same form owed', () => {
  const ledger = openLedger([reporting([OLD, FRESH])], baseline(reporting([OLD])));
  expect(listUnexcused(reporting([FRESH]), ledger)).toMatchObject([{ title: `R1: ${FRESH}` }]);
  expect(decideCandidate(candidateOf([reporting([FRESH])]), ledger)).toMatchObject({
    mended: [{ title: `R1: ${OLD}`, standing: 'excused' }],
    ledger: [{ failures: [{ title: `R1: ${FRESH}`, standing: 'owed' }] }],
  });
});

test("an excused error excuses one error of a task's own check, however many checks show it", () => {
  const ledger = baseline(reporting([OLD]), { ...reporting([OLD]), command: 'tsc' });
  const own = { ...reporting([FRESH, OLD]), source: 'task' as const };
  expect(listUnexcused(own, ledger)).toMatchObject([{ title: `R1: ${FRESH}` }]);
});

test("a test's title is taken as it is", () => {
  const ledger = baseline(run([`a.test.js: reads '{a}'`]));
  expect(decideCandidate(candidateOf([run([`a.test.js: reads '{b}'`])]), ledger).type).toBe('failed');
});

test('the model is told of a check that names some of its failures, and of their files', () => {
  const partly = run(['type a.ts: TS1', 'b.test.js: adds', 'lint a.ts: semi'], { unexplained: true });
  const ledger = baseline(partly, plain(false, { command: 'make' }), plain(true, { command: 'true' }));
  expect(ledger[0].failures).toContainEqual(expect.objectContaining(WHOLE_CHECK));
  expect(ledger.filter(canBlame).map(({ command }) => command)).toEqual(['npm test', 'true']);
  expect(listExcusedFiles(ledger)).toEqual(['b.test.js', 'a.ts']);
});
