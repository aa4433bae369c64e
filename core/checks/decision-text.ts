// What the model and the user are told of failures.
import type { Failure } from '../base/failure.ts';
import { bullets, headAndTail, plural, truncate } from '../base/text.ts';
import { type CheckFailure, formOf, isAmong, isWhole, nameFailure } from './failures.ts';
import { findEntry, type Ledger, listStanding } from './ledger.ts';
import { describeVerdicts, failuresOf, type Verdict } from './verdict.ts';

/** A red verdict, and those of its failures that count. */
export interface Blamed {
  verdict: Verdict;
  failures: CheckFailure[];
}

const CAUSES = { task: 'check', project: 'project-check', setup: 'setup' } as const;
const MAX_LISTED = 40;
const MAX_NAMED = 3;
const OUTPUT_AFTER_LIST_BYTES = 6000;

export function describeBlame(blamed: readonly Blamed[]): Failure {
  return {
    class: 'permanent',
    cause: CAUSES[blamed[0]?.verdict.source ?? 'task'],
    message: `${blamed.map(summarise).join('; ')}.`,
    detail: blamed.map(detail).join('\n\n'),
  };
}

/** "a.test.js: adds, a.test.js: subtracts and 3 more" */
export function nameSome(failures: readonly CheckFailure[]): string {
  const names = failures.slice(0, MAX_NAMED).map((failure) => truncate(nameFailure(failure), 160));
  return names.join(', ') + (failures.length > MAX_NAMED ? ` and ${failures.length - MAX_NAMED} more` : '');
}

/** Each by name, with its line or its message. */
function listByName(failures: readonly CheckFailure[]): string {
  const lines = failures
    .slice(0, MAX_LISTED)
    .map((failure) =>
      [
        nameFailure(failure) + (failure.line ? ` (line ${failure.line})` : ''),
        failure.message?.replace(/^/gm, '    '),
      ]
        .filter(Boolean)
        .join('\n'),
    );
  return bullets([...lines, failures.length > MAX_LISTED && `and ${failures.length - MAX_LISTED} more`]);
}

/** What each check still owes: its failures by name, or its output where they have none. */
export function listOwed(ledger: Ledger | null): { command: string; output: string }[] {
  return (ledger ?? []).flatMap((entry) => {
    const owed = listStanding([entry], 'owed');
    return owed.length === 0
      ? []
      : { command: entry.command, output: owed.find(isWhole)?.message ?? listByName(owed) };
  });
}

export function whyUnverified(
  { verdicts, projectChecks }: { verdicts: readonly Verdict[]; projectChecks: boolean },
  ledger: Ledger,
): string | null {
  if (!projectChecks) return "the project's checks were put off by checkAt";
  const checks = verdicts.filter(({ source }) => source !== 'setup');
  const red = checks.filter(({ passed }) => !passed);
  const reasons = red.flatMap((verdict) => {
    const entry = verdict.source === 'project' ? findEntry(ledger, verdict.command) : undefined;
    if (entry?.failures.some(({ standing }) => standing === 'owed')) return `\`${verdict.command}\` was owed`;
    if (failuresOf(verdict).some(isWhole)) return `\`${verdict.command}\` was excused`;
    return verdict.cutShort ? `\`${verdict.command}\` was cut short by a failure from before the build` : [];
  });
  if (reasons.length > 0) return [...new Set(reasons)].join(' and ');
  if (checks.length === 0) return 'there was no check to run';
  return checks.some(({ passed, tests }) => passed || tests?.passed) ? null : 'no check or test passed';
}

export function summarise({ verdict, failures }: Blamed): string {
  const named = failures.filter((failure) => !isWhole(failure));
  return `\`${verdict.command}\` ${verdict.reason}${named.length > 0 ? ` (${nameSome(named)})` : ''}`;
}

/** The output follows only where the names may not be enough, since much of it may have been red already. */
function detail({ verdict, failures }: Blamed): string {
  const named = failures.filter((failure) => !isWhole(failure));
  if (named.length === 0) return describeVerdicts([verdict]);
  const alike = listAlike(named, failuresOf(verdict));
  const others = failuresOf(verdict).length - failures.length - alike.length;
  const needsOutput =
    others === 0 || failures.some(({ kind, message }) => kind === 'check' || (kind === 'test' && !message));
  return [
    `${plural(named.length, 'failure')} to mend in \`${verdict.command}\`:\n${listByName(named)}`,
    alike.length > 0 &&
      `The new one may instead be among these, which are much the same:\n${listByName(alike)}`,
    others > 0 &&
      `Its ${plural(others, 'other failure')} came before this task. Leave ${others === 1 ? 'it' : 'them'}.`,
    needsOutput &&
      describeVerdicts([{ ...verdict, output: headAndTail(verdict.output, OUTPUT_AFTER_LIST_BYTES) }]),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Where failures of one form cannot be told apart, the last is blamed whichever is new. These are the others. */
function listAlike(blamed: readonly CheckFailure[], all: readonly CheckFailure[]): CheckFailure[] {
  const [isBlamed, forms] = [isAmong(blamed), new Set(blamed.map(formOf))];
  return all.filter((failure) => forms.has(formOf(failure)) && !isBlamed(failure));
}
