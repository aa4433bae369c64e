import { expect, test } from 'vitest';
import { decideCandidate } from '../../../core/checks/decision.ts';
import { listFailures, WHOLE_CHECK } from '../../../core/checks/failures.ts';
import { canBlame, listExcusedFiles } from '../../../core/checks/ledger.ts';
import { baseline, candidateOf, plain, run } from './runs.ts';

function reporting(messages: string[], kind: 'type' | 'lint' = 'type') {
  const diagnostics = messages.map((message) => ({ kind, file: 'a.ts', rule: 'R1', message }));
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
  [`Item "None" of "A | None" has no attribute "x"`, `Item "None" of "A | B | None" has no attribute "x"`],
  [
    'File has too many lines (412). Maximum allowed is 300.',
    'File has too many lines (409). Maximum allowed is 300.',
  ],
  ['`load` is too complex (12 > 10)', '`load` is too complex (13 > 10)'],
])('an old error stays excused when only a count or the members of a type differ: %s', (before, after) => {
  for (const kind of ['type', 'lint'] as const) {
    expect(rule([before], [after], kind)).toMatchObject({ type: 'passed', mended: [] });
  }
});

test.each([
  [`Property 'x' does not exist on type '{ a: 1; }'.`, `Property 'y' does not exist on type '{ a: 1; }'.`],
  [`Type '{ a: 1; }' is not assignable to type 'A'.`, `Type '{ a: 1; }' is not assignable to type 'B'.`],
  [`Item "None" of "A | None" has no attribute "x"`, `Item "None" of "A | None" has no attribute "y"`],
  ['`load1` is too complex (12 > 10)', '`load2` is too complex (12 > 10)'],
])('an error that names something else is new: %s', (before, after) => {
  expect(rule([before], [after]).failure.message).toContain(after);
});

test('one more error of the same form is blamed, and shown though an old one comes after it', () => {
  const [old, fresh] = ['old', 'fresh'].map(
    (name) => `Type '{ ${name}: 1; }' is not assignable to type 'A'.`,
  );
  const { detail } = rule([old], [fresh, old]).failure;
  expect(detail).toContain('1 failure to mend');
  expect(detail).toContain(`much the same:\n- a.ts: R1: ${fresh}`);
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
