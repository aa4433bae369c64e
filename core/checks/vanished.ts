// A test that passed on the parent and did not run on the candidate is a failure.

import { createHash } from 'node:crypto';
import { groupBy } from '../base/collections.ts';
import { type CheckFailure, liesIn, mayHaveStopped, recognise, splitTitle } from './failures.ts';
import { type LedgerEntry, listStanding } from './ledger.ts';
import type { TestResult } from './results/report.ts';
import { failuresOf, type Verdict } from './verdict.ts';

/** A test is `stopped` where it passed once, and another failure has kept it from running since. */
export interface Enrolled extends Pick<TestResult, 'file' | 'title'> {
  status: TestResult['status'] | 'stopped';
}

export type Roster = readonly Enrolled[];

export interface Absences {
  vanished: Enrolled[];
  stopped: Enrolled[];
}

const MAX_VANISHED = 200;

/** Equal for equal results, in whatever order they came, so that they are stored once. */
export function digestRoster(roster: Roster): string {
  const lines = roster.map(({ file, title, status }) => JSON.stringify([file, title, status]));
  return createHash('sha256').update(lines.sort().join()).digest('hex');
}

/** The tests of the parent's roster that should have run and did not. `now` holds those of all the candidate's checks. */
export function findAbsences(
  before: LedgerEntry & { roster: Roster },
  verdict: Verdict,
  now: Roster,
): Absences {
  const owed = new Set(before.failures.filter(({ standing }) => standing === 'owed').map(idOf));
  const isExpected = (test: Enrolled) =>
    test.status === 'passed' || test.status === 'stopped' || owed.has(idOf(test));
  const statuses = new Map(now.map((test) => [idOf(test), test.status]));
  const ran = new Set(now.filter(({ status }) => status !== 'skipped').map(idOf));
  // A file that was owed because it did not load has to run, whatever its tests turn out to be.
  const hasRun = (test: Enrolled) =>
    test.title === ''
      ? !owed.has(idOf(test)) ||
        liesIn(
          { kind: 'test', ...test },
          now.map(({ file }) => file),
        )
      : ran.has(idOf(test));
  const absent = before.roster.filter((test) => isExpected(test) && !hasRun(test));

  // An excused failure did not keep them from running on the parent, so it does not now.
  const excused = recognise(failuresOf(verdict), listStanding([before], 'excused'));
  const run = {
    cutShort: verdict.cutShort,
    failures: failuresOf(verdict).filter((one) => !excused.has(one)),
  };
  const known = new Set(before.roster.map(idOf));
  const heirs = findHeirs(
    absent.filter((test) => !statuses.has(idOf(test))),
    now.filter((test) => test.title !== '' && ran.has(idOf(test)) && !known.has(idOf(test))),
  );
  const lost = groupBy(
    absent.filter((test) => !heirs.has(test)),
    ({ file }) => mayHaveStopped(run, file),
  );
  return {
    vanished: lost.get(false) ?? [],
    stopped: lost.get(true)?.map((test) => ({ ...test, status: 'stopped' })) ?? [],
  };
}

/** Some runners choose their tests and some titles vary, so a test counts only if the parent passes it again. */
export function confirmVanished(vanished: readonly Enrolled[], parentAgain: Roster): Enrolled[] {
  const ran = new Set(parentAgain.filter(({ status }) => status !== 'skipped').map(idOf));
  return vanished.filter((test) => test.status === 'stopped' || ran.has(idOf(test)));
}

/** For the final check: a test that an owed failure kept from running must be back once that failure has gone. */
export function withStillStopped(
  verdict: Verdict,
  before: LedgerEntry & { roster: Roster },
  now: Roster,
): Verdict {
  const { vanished } = findAbsences(before, verdict, now);
  return withVanished(
    verdict,
    vanished.filter(({ status }) => status === 'stopped'),
  );
}

export function withVanished(verdict: Verdict, vanished: readonly Enrolled[]): Verdict {
  if (vanished.length === 0) return verdict;
  const message = 'It ran before this change, and no longer does.';
  const failures = vanished
    .slice(0, MAX_VANISHED)
    .map(({ file, title }): CheckFailure => ({ kind: 'test', file, title, message, vanished: true }));
  return {
    ...verdict,
    passed: false,
    reason: verdict.reason ?? 'left out tests that ran before',
    failures: [...failures, ...failuresOf(verdict)],
  };
}

/** Those that a new test stands in for: moved, with the same title, or else renamed, in the same file. */
function findHeirs(absent: readonly Enrolled[], arrivals: readonly Enrolled[]): Set<Enrolled> {
  const paired = new Set<Enrolled>();
  const likenesses = [({ title }: Enrolled) => splitTitle(title).name, ({ file }: Enrolled) => file];
  for (const likeness of likenesses) {
    const waiting = groupBy(
      arrivals.filter((test) => !paired.has(test)),
      likeness,
    );
    for (const test of absent.filter((one) => !paired.has(one))) {
      const heir = waiting.get(likeness(test))?.pop();
      if (heir) paired.add(test).add(heir);
    }
  }
  return paired;
}

function idOf({ file, title }: { file: string; title: string }): string {
  return `${file}\0${title}`;
}
