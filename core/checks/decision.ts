// A candidate is blamed for the failures of the project's checks that its parent did not have.

import type { Failure } from '../base/failure.ts';
import { type Blamed, describeBlame, whyUnverified } from './decision-text.ts';
import { type CheckFailure, isAmong, isWhole, liesIn, mayHaveStopped, recognise } from './failures.ts';
import {
  enter,
  findEntry,
  followRenames,
  type KnownFailure,
  type Ledger,
  type LedgerEntry,
  listUnexcused,
} from './ledger.ts';
import { failuresOf, type Verdict } from './verdict.ts';
import { isNamed } from './wording.ts';

/** What is found out about a candidate while it is checked. */
export interface CandidateFacts {
  /** The plan says so, or it changed only tests and an open task depends on it. */
  testFirst: boolean;
  /** The test files that it changed. */
  testPaths: string[];
  /** New paths by old ones. */
  renames: Record<string, string>;
}

export interface CheckedCandidate extends CandidateFacts {
  verdicts: readonly Verdict[];
  paths: readonly string[];
  /** The task's own words and commands, which may name a test. */
  wording: string;
  /** A task that was to write code, and left the tree as it was. */
  didNothing: boolean;
  /** False where `checkAt` put the project's checks off. */
  projectChecks: boolean;
}

export type Mended = KnownFailure & { command: string };

export interface Passed {
  /** As it stands once the candidate has landed. */
  ledger: Ledger;
  unverified: string | null;
  /** The failures of its parent that it no longer has. */
  mended: Mended[];
}

export type CandidateDecision =
  ({ type: 'passed' } & Passed) | { type: 'failed'; failure: Failure } | { type: 'pending' };

/** Only for a check whose output says nothing about what kind it is. */
export function soundsLikeLint(command: string): boolean {
  return /lint|format|prettier|\bfmt\b|biome|ruff|flake8|clippy|\bvet\b/i.test(command);
}

/** The ledger is the parent's, and null until the baseline is in. */
export function decideCandidate(candidate: CheckedCandidate, parents: Ledger | null): CandidateDecision {
  const ledger = parents && followRenames(parents, candidate.renames);
  const own = blame(candidate, 'own', (verdict) => {
    const isUnexcused = isAmong(listUnexcused(verdict, ledger));
    // Before the baseline is in, any failure that has a name may yet be excused.
    return (failure) =>
      isNamed(failure, candidate.wording) || (ledger ? isUnexcused(failure) : isWhole(failure));
  });
  if (own.length > 0) return { type: 'failed', failure: describeBlame(own) };
  if (candidate.didNothing && !candidate.verdicts.some(({ source }) => source === 'task')) {
    const message = 'The attempt changed nothing, and the task has no check of its own to show it is done.';
    return { type: 'failed', failure: { class: 'permanent', cause: 'no-change', message, detail: '' } };
  }
  if (ledger === null) return { type: 'pending' };

  const broken = blame(candidate, 'project', (verdict) => {
    const before = findEntry(ledger, verdict.command);
    // A check that the task brings may find old faults. Only those in its own files are its doing.
    if (!before)
      return (failure) =>
        liesIn(failure, candidate.paths) && !isWhole(failure) && !isTestFirst(candidate, verdict, failure);
    const known = recognise(failuresOf(verdict), before.failures);
    const wasHidden = findHidden(candidate, before, new Set(known.values()));
    return (failure) =>
      failure.vanished ||
      !(known.has(failure) || wasHidden(failure) || isTestFirst(candidate, verdict, failure));
  });
  return broken.length > 0 ? { type: 'failed', failure: describeBlame(broken) } : pass(candidate, ledger);
}

function blame(
  { verdicts }: CheckedCandidate,
  whose: 'own' | 'project',
  ruleFor: (verdict: Verdict) => (failure: CheckFailure) => boolean,
): Blamed[] {
  return verdicts
    .filter(({ passed, source }) => !passed && (source === 'project') === (whose === 'project'))
    .map((verdict) => ({ verdict, failures: failuresOf(verdict).filter(ruleFor(verdict)) }))
    .filter(({ failures }) => failures.length > 0);
}

function pass(candidate: CheckedCandidate, ledger: Ledger): CandidateDecision {
  // Unchecked edits may have taken tests away, which the next candidate to be checked did not do.
  const outdatesRosters = !candidate.projectChecks && candidate.testPaths.length > 0;
  const entries = new Map(
    ledger.map((entry) => [entry.command, outdatesRosters ? { ...entry, tests: undefined } : entry]),
  );
  const mended: Mended[] = [];
  for (const verdict of candidate.verdicts.filter(({ source }) => source === 'project')) {
    const before = entries.get(verdict.command);
    const entry = enter(verdict, before, () => 'owed');
    const still = recognise(before?.failures ?? [], [...entry.failures, ...(verdict.flaky ?? [])]);
    const owed = {
      cutShort: entry.cutShort,
      failures: entry.failures.filter(({ standing }) => standing === 'owed'),
    };
    for (const failure of before?.failures.filter((one) => !still.has(one)) ?? []) {
      // An excused test that did not get to run has not been mended.
      const isUnknown =
        failure.standing === 'excused' && failure.kind === 'test' && mayHaveStopped(owed, failure.file);
      if (isUnknown) entry.failures.push(failure);
      else mended.push({ ...failure, command: verdict.command });
    }
    entries.set(verdict.command, entry);
  }
  const after = [...entries.values()];
  return { type: 'passed', ledger: after, unverified: whyUnverified(candidate, after), mended };
}

/** Tells the failures that the parent's run could not have shown, outside what the task itself wrote. */
function findHidden(
  { paths, testPaths }: CheckedCandidate,
  before: LedgerEntry,
  still: ReadonlySet<CheckFailure>,
) {
  const wasItemised = !before.failures.every(isWhole);
  const lifted = {
    cutShort: before.cutShort,
    failures: before.failures.filter((one) => !wasItemised || !still.has(one)),
  };
  const stillShown = new Set(
    before.failures.filter((one) => one.title !== '' && still.has(one)).map(({ kind }) => kind),
  );
  return (failure: CheckFailure) => {
    if (liesIn(failure, failure.kind === 'test' ? testPaths : paths)) return false;
    // A tool that reports an old diagnostic would have reported this one too.
    return (failure.kind === 'test' || !stillShown.has(failure.kind)) && mayHaveStopped(lifted, failure.file);
  };
}

function isTestFirst(
  { testFirst, testPaths, paths }: CheckedCandidate,
  { command }: Verdict,
  failure: CheckFailure,
): boolean {
  if (!testFirst || failure.kind === 'lint') return false;
  // Some languages keep their tests in the source files.
  return isWhole(failure)
    ? !soundsLikeLint(command)
    : liesIn(failure, testPaths.length > 0 ? testPaths : paths);
}
