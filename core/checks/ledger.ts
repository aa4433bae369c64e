// What is known to fail on the branch, check by check. Whatever it does not list is enforced.
import { headAndTail } from '../base/text.ts';
import { type CheckFailure, isAmong, isWhole, keyOf, recognise, WHOLE_CHECK } from './failures.ts';
import { failuresOf, type Verdict } from './verdict.ts';

/**
 * - `excused`: the base commit has it, and it has not gone since.
 * - `owed`: it came during the build through no task's fault. It must go before the build ends.
 */
export type Standing = 'excused' | 'owed';

export type KnownFailure = CheckFailure & { standing: Standing };

/** One of the project's checks, as it last ran on the branch. */
export interface LedgerEntry extends Pick<Verdict, 'command' | 'cutShort' | 'tests'> {
  failures: KnownFailure[];
  /** All that has flaked so far in the build. */
  flaky: CheckFailure[];
  /** Stored by 0.1.0, which knew only whether the command passed. The tip must be checked again. */
  outdated?: boolean;
}

export type Ledger = LedgerEntry[];

export type StoredLedger = (LedgerEntry | { command: string; standing: Standing | 'enforced' })[];

const OWED_OUTPUT_BYTES = 12_000;

export function upgradeLedger(stored: StoredLedger): Ledger {
  return stored.map((entry) => {
    if (!('standing' in entry)) return entry;
    const { command, standing } = entry;
    return {
      command,
      failures: standing === 'enforced' ? [] : [{ ...WHOLE_CHECK, standing }],
      flaky: [],
      outdated: true,
    };
  });
}

/**
 * The ledger of a tip that is no candidate's: the base, someone else's commit, or one with new checks.
 * What the `former` ledger knew still stands, and a check that it lacks is excused what the `base` has.
 */
export function openLedger(
  tip: readonly Verdict[],
  former: Ledger = [],
  base: readonly Verdict[] = tip,
): Ledger {
  return tip
    .filter(({ source }) => source === 'project')
    .map((verdict) => {
      const before = findEntry(former, verdict.command);
      const onBase = recognise(
        failuresOf(verdict),
        base.filter(({ command }) => command === verdict.command).flatMap(failuresOf),
      );
      const asWhole = before?.failures.every(isWhole) ? before.failures[0]?.standing : undefined;
      return enter(
        verdict,
        before,
        (failure) => asWhole ?? (!before && onBase.has(failure) ? 'excused' : 'owed'),
      );
    });
}

/** The ledger after the final check, which may be the first run of checks that were put off. */
export function closeLedger(ledger: Ledger, tip: readonly Verdict[]): Ledger {
  const entries = openLedger(tip, ledger, []);
  return ledger.map((entry) => findEntry(entries, entry.command) ?? entry);
}

/** A check's entry after a verdict. A failure that it had keeps its standing, and `standingOf` gives the others theirs. */
export function enter(
  verdict: Verdict,
  before: LedgerEntry | undefined,
  standingOf: (failure: CheckFailure) => Standing,
): LedgerEntry {
  const { command, cutShort, tests, output } = verdict;
  const known = recognise(failuresOf(verdict), before?.failures ?? []);
  const failures = failuresOf(verdict).map((failure) => {
    const earlier = known.get(failure);
    const standing = earlier?.standing ?? standingOf(failure);
    // Later tasks are shown what is owed.
    const message = isWhole(failure)
      ? headAndTail(output, OWED_OUTPUT_BYTES)
      : (failure.message ?? earlier?.message);
    return { ...failure, standing, message: standing === 'owed' ? message : undefined };
  });
  const flakedBefore = isAmong(before?.flaky ?? []);
  const flaky = [...(before?.flaky ?? []), ...(verdict.flaky ?? []).filter((one) => !flakedBefore(one))];
  return { command, cutShort, tests, failures, flaky };
}

export function findEntry(ledger: Ledger | null, command: string): LedgerEntry | undefined {
  return ledger?.find((entry) => entry.command === command);
}

export function knownChecks(ledger: Ledger | null): string[] {
  return ledger?.map(({ command }) => command) ?? [];
}

export function listStanding(ledger: Ledger | null, standing: Standing): KnownFailure[] {
  return (ledger ?? []).flatMap(({ failures }) =>
    failures.filter((failure) => failure.standing === standing),
  );
}

/** Those of tests come first. */
export function listExcusedFiles(ledger: Ledger | null): string[] {
  const named = listStanding(ledger, 'excused').filter((failure) => !isWhole(failure));
  return [...new Set([...named.filter(({ kind }) => kind === 'test'), ...named].map(({ file }) => file))];
}

/** False for a check that already fails as a whole, and names nothing. */
export function canBlame({ failures }: LedgerEntry): boolean {
  return failures.length === 0 || !failures.every(isWhole);
}

/** What has flaked that this check may show. Any check may run another's tests. */
export function listFlaky(ledger: Ledger | null, command: string): CheckFailure[] {
  return (ledger ?? []).flatMap((entry) =>
    entry.flaky.filter((failure) => entry.command === command || !isWhole(failure)),
  );
}

/**
 * A verdict's failures that the ledger does not excuse. A task's own check may show what any check is excused,
 * since it may run the same tests by another command, but is never excused as a whole.
 */
export function listUnexcused(verdict: Verdict, ledger: Ledger | null): CheckFailure[] {
  const listKnown = {
    project: () => findEntry(ledger, verdict.command)?.failures ?? [],
    task: () => listNamed(ledger),
    setup: () => [],
  }[verdict.source];
  const known = recognise(failuresOf(verdict), verdict.passed ? [] : listKnown());
  return failuresOf(verdict).filter((failure) => known.get(failure)?.standing !== 'excused');
}

/** What several checks show is listed once, as excused if any of them excuses it. */
function listNamed(ledger: Ledger | null): KnownFailure[] {
  const all = [...listStanding(ledger, 'owed'), ...listStanding(ledger, 'excused')];
  const named = new Map(all.filter((one) => !isWhole(one)).map((one) => [keyOf(one), one]));
  return [...named.values()].sort((a, b) => (a.nth ?? 1) - (b.nth ?? 1));
}

/** `renames` maps old paths to new ones. */
export function followRenames(ledger: Ledger, renames: Readonly<Record<string, string>>): Ledger {
  if (Object.keys(renames).length === 0) return ledger;
  return ledger.map((entry) => ({
    ...entry,
    failures: renameFiles(entry.failures, renames),
    flaky: renameFiles(entry.flaky, renames),
  }));
}

export function renameFiles<T extends { file: string }>(
  items: readonly T[],
  renames: Readonly<Record<string, string>>,
): T[] {
  const newPaths = new Map(Object.entries(renames));
  return items.map((item) => ({ ...item, file: newPaths.get(item.file) ?? item.file }));
}
