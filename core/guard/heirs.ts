import { distance } from 'fastest-levenshtein';
import { pairUp } from '../base/collections.ts';
import type { FileChange, TestCase } from '../files/outline.ts';

export interface PlacedTest extends TestCase {
  path: string;
}

/** What became of the tests in a change's files. */
export interface Succession {
  /** Each test that was there before, with what it is now: null if it is gone. */
  pairs: { test: PlacedTest; heir: PlacedTest | null }[];
  added: PlacedTest[];
}

const COMPARED_CHARACTERS = 400;
const FRAMEWORK_WORD =
  /^(assert|expect|should|require$|to[A-Z]|(strict|deep|not)?(Strict)?[eE]qual|is$|ok$|Error|Fatal|func|async|if$)/;

/** A test that is moved, renamed, reworded or merged into a table is still there. */
export function traceTests(files: readonly FileChange[]): Succession {
  const place = (side: 'old' | 'now') =>
    files.flatMap((file) => (file[side]?.tests ?? []).map((test) => ({ ...test, path: file.path })));
  const keys: ((test: PlacedTest) => unknown[])[] = [
    ({ path, suites, name, code }) => [path, suites, name, code],
    ({ name, code }) => [name, code],
    ({ path, suites, name }) => [path, suites, name],
    ({ code }) => [code],
    ({ path, name }) => [path, name],
    ({ name }) => [name],
  ];
  const [old, now] = [place('old'), place('now')];
  const heirs = pairUp(
    old,
    now,
    keys.map((keyOf) => (test: PlacedTest) => JSON.stringify(keyOf(test))),
  );
  const pairs = old.map((test) => ({ test, heir: heirs.get(test) ?? null }));
  const taken = new Set(heirs.values());
  const free = new Set(now.filter((test) => !taken.has(test)));
  const rewritten = pairs.flatMap(({ test, heir }) => (heir && heir.code !== test.code ? heir : []));
  const candidates = [...free, ...rewritten].map((heir) => ({ heir, words: wordsIn(heir.code) }));
  for (const pair of pairs.filter(({ heir }) => !heir)) {
    const words = [...wordsIn(pair.test.code)];
    const calls = callsIn(pair.test.code);
    const [best] = candidates
      .filter((other) => calls.length === 0 || shareOf(calls, other.words) >= 0.5)
      .map((other) => ({ ...other, share: shareOf(words, other.words) }))
      .filter(({ heir, share }) =>
        free.has(heir) ? share >= 0.6 || isSimilar(pair.test, heir) : absorbs(heir, pair.test, share),
      )
      .sort((a, b) => b.share - a.share);
    pair.heir = best?.heir ?? null;
    if (best) free.delete(best.heir);
  }
  return { pairs, added: [...free] };
}

export function wordsIn(code: string): Set<string> {
  return new Set(code.match(/[\p{L}\p{N}_$]+/gu));
}

export function shareOf(items: readonly string[], others: ReadonlySet<string>): number {
  return items.filter((item) => others.has(item)).length / Math.max(1, items.length);
}

/** What a test exercises. */
function callsIn(code: string): string[] {
  return [...new Set(code.match(/[\w$]+(?=\()/g))].filter((name) => !FRAMEWORK_WORD.test(name));
}

function isSimilar(a: TestCase, b: TestCase): boolean {
  const [first, second] = [a.code.slice(0, COMPARED_CHARACTERS), b.code.slice(0, COMPARED_CHARACTERS)];
  return distance(first, second) <= Math.max(first.length, second.length) / 5;
}

/** Whether a test that already stands for another has taken this one in as well. */
function absorbs(heir: TestCase, test: TestCase, share: number): boolean {
  const isKept = test.assertions.every(({ code }) => heir.code.includes(code));
  return heir.code.length > test.code.length && (share >= 0.9 || (isKept && share >= 0.6));
}
