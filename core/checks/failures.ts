// A verdict as a set of failures, each with a name that stays the same from one commit to the next.
import { posix } from 'node:path';
import * as z from 'zod';
import { pairUp } from '../base/collections.ts';
import { oneLine, truncate } from '../base/text.ts';
import type { Report } from './results/report.ts';

export const checkFailureSchema = z.object({
  /** `check` is the command itself, where its output cannot be itemised. */
  kind: z.enum(['test', 'type', 'lint', 'check']),
  file: z.string(),
  /** A test's full title, or a diagnostic's rule and message. Empty for a test file as a whole. */
  title: z.string(),
  /** Tells apart failures of one name, from the second on. */
  nth: z.number().int().optional(),
  /** Where a diagnostic was in this run. It is no part of the name. */
  line: z.number().int().optional(),
  message: z.string().optional(),
  /** A test that was expected to run, and did not. */
  vanished: z.boolean().optional(),
});

export type CheckFailure = z.infer<typeof checkFailureSchema>;

export const WHOLE_CHECK: CheckFailure = { kind: 'check', file: '', title: '' };

/** The ledger is part of the build's row, which every job reads. */
const MAX_ITEMISED = 5000;
const MAX_MESSAGES = 50;
const MAX_MESSAGE_LENGTH = 1500;

/** In quotes, a type that is written out member by member. tsc may follow it with the members that are missing. */
const SPELLED_OUT_TYPE = / (['"`])(?:(?!\1).)*?(?:\{| \| ).*?(?:\1(?=[ .,;:]|\??$)|$)/g;
const MISSING_MEMBERS = /(missing the following properties from type .*): [^:]*$/;
/** A linter's numbers measure the code. A compiler's say what is wrong, as in "Expected 2 arguments". */
const MEASURES = { lint: /\b\d+\b/g, type: /\b\d+(?= more\b)/g };

export function keyOf(failure: CheckFailure): string {
  return `${formOf(failure)}${failure.nth ?? 1}`;
}

/**
 * An old diagnostic reads differently once a type in it gains a member, or a file that was too long loses a
 * line. And tsc's order of members varies between runs on the same code.
 */
export function formOf({ kind, file, title }: CheckFailure): string {
  const steady =
    kind === 'test' || kind === 'check'
      ? title
      : title.replace(MISSING_MEMBERS, '$1').replace(SPELLED_OUT_TYPE, ' …').replace(MEASURES[kind], '#');
  return JSON.stringify([kind, file, steady]);
}

/** Which known failure each of a run's is. Among those of one form, the ones that read the same go first. */
export function recognise<Known extends CheckFailure>(
  found: readonly CheckFailure[],
  known: readonly Known[],
): Map<CheckFailure, Known> {
  return pairUp(found, known, [(one) => formOf(one) + one.title, formOf]);
}

/** Tells whether a failure is one of these. */
export function isAmong(failures: readonly CheckFailure[]): (failure: CheckFailure) => boolean {
  const keys = new Set(failures.map(keyOf));
  return (failure) => keys.has(keyOf(failure));
}

export function isWhole({ kind }: CheckFailure): boolean {
  return kind === 'check';
}

/** The failures of a red run. What the report does not explain is a failure of the whole check. */
export function listFailures({ tests, diagnostics, unexplained }: Report): CheckFailure[] {
  const items = [
    ...diagnostics.map(
      ({ kind, file, line, rule, message }): CheckFailure => ({
        kind,
        file,
        line,
        title: oneLine(`${rule}: ${message}`),
      }),
    ),
    ...tests
      .filter(({ status }) => status === 'failed')
      .map(
        ({ file, title, message }): CheckFailure => ({
          kind: 'test',
          file,
          title,
          message: message && truncate(message, MAX_MESSAGE_LENGTH),
        }),
      ),
  ];
  if (items.length === 0 || items.length > MAX_ITEMISED) return [WHOLE_CHECK];
  const seen = new Map<string, number>();
  const counted = items.map((item) => {
    const form = formOf(item);
    const nth = (seen.get(form) ?? 0) + 1;
    seen.set(form, nth);
    return nth > 1 ? { ...item, nth } : item;
  });
  return unexplained ? [...counted, WHOLE_CHECK] : counted;
}

/** Keeps the messages of the first few failures that are news, since only those are shown. */
export function trimMessages(
  failures: readonly CheckFailure[],
  known: readonly CheckFailure[],
): CheckFailure[] {
  const isKnown = isAmong(known);
  const shown = new Set(
    failures.filter((failure) => failure.message && !isKnown(failure)).slice(0, MAX_MESSAGES),
  );
  return failures.map((failure) => (shown.has(failure) ? failure : { ...failure, message: undefined }));
}

/** Whether it lies in one of these files. Some runners name only a package's folder, or a class. */
export function liesIn({ kind, file }: CheckFailure, paths: readonly string[]): boolean {
  if (kind !== 'test') return paths.includes(file);
  const asClass = `/${file.replace(/\$.*/, '').replaceAll('.', '/')}`;
  return paths.some((path) => {
    const { dir, name } = posix.parse(path);
    return (
      path === file ||
      dir === posix.join('.', file).replace(/^\.$/, '') ||
      `/${dir}/${name}`.endsWith(asClass)
    );
  });
}

/** Whether a run with these failures may not have got as far as a test in this file. */
export function mayHaveStopped(
  run: { failures: readonly CheckFailure[]; cutShort?: boolean },
  file: string,
): boolean {
  return run.failures.some((one) => run.cutShort || isWhole(one) || (one.title === '' && one.file === file));
}

export function nameFailure({ kind, file, title }: CheckFailure): string {
  return kind === 'check' ? 'the check as a whole' : [file, title].filter(Boolean).join(': ');
}

/** A test's own name, without its suites, from the title that a runner reported. */
export function splitTitle(title: string): { suites: string[]; name: string } {
  const suites = title.split(/ > |::/);
  return { name: suites.pop() ?? '', suites };
}
