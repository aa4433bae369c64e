// The warnings with which the user hears, once, of failures that blame no task.
import { headAndTail, plural } from '../base/text.ts';
import { nameSome, summarise } from './decision-text.ts';
import { type CheckFailure, isAmong, isWhole, recognise } from './failures.ts';
import { findEntry, type Ledger } from './ledger.ts';
import type { Verdict } from './verdict.ts';

const STANDINGS = ['excused', 'owed'] as const;
const OUTPUT_BYTES = 1500;
const ADVICE =
  'If it passes for you, it may need a server or a variable: see "services", and "network" and "env" under "sandbox", in specmill.config.json.';

/** What a new baseline found that the `former` ledger did not know. Each holds while its check fails in that way. */
export function describeNews(
  former: Ledger,
  ledger: Ledger,
  verdicts: readonly Verdict[],
): { message: string; topic: string }[] {
  return verdicts.flatMap((verdict) => {
    const found = findEntry(ledger, verdict.command)?.failures ?? [];
    const known = recognise(found, findEntry(former, verdict.command)?.failures ?? []);
    const fresh = found.filter((failure) => !known.has(failure));
    return STANDINGS.flatMap((standing) => {
      const failures = fresh.filter((failure) => failure.standing === standing);
      if (failures.length === 0) return [];
      const message =
        standing === 'excused'
          ? excuse(verdict, failures)
          : `On the branch, ${summarise({ verdict, failures })}. No task is blamed, but the build is not complete until that is mended.`;
      return { message, topic: `${standing} ${verdict.command}` };
    });
  });
}

/** The topics of that news which the ledger no longer bears out. */
export function listOutdated(ledger: Ledger | null): string[] {
  return (ledger ?? []).flatMap(({ command, failures }) =>
    STANDINGS.filter((standing) => !failures.some((one) => one.standing === standing)).map(
      (standing) => `${standing} ${command}`,
    ),
  );
}

/** The flakes in these verdicts that the ledger has not seen. */
export function describeFlakes(verdicts: readonly Verdict[], ledger: Ledger | null): string[] {
  return verdicts.flatMap(({ command, flaky = [] }) => {
    const isKnown = isAmong(findEntry(ledger, command)?.flaky ?? []);
    const fresh = flaky.filter((failure) => !isKnown(failure));
    if (fresh.length === 0) return [];
    const what = fresh.every(isWhole) ? 'it' : nameSome(fresh.filter((failure) => !isWhole(failure)));
    return `\`${command}\` is flaky: ${what} failed, and passed on the same files.`;
  });
}

function excuse({ command, reason, output, cutShort, tests }: Verdict, failures: CheckFailure[]): string {
  if (failures.every(isWhole)) {
    const lead = `\`${command}\` ${reason} on the base commit, so it is excused until it first passes.`;
    return `${lead} ${ADVICE}\n${headAndTail(output.trim(), OUTPUT_BYTES)}`.trimEnd();
  }
  const rest =
    cutShort || failures.some(isWhole)
      ? 'The check does not run to its end, so it verifies nothing until that is mended.'
      : `Any other failure blames its task${tests ? `, and ${plural(tests.passed, 'test')} passed` : ''}.`;
  return `\`${command}\` has ${plural(failures.length, 'failure')} on the base commit, excused until mended: ${nameSome(failures)}. ${rest}`;
}
