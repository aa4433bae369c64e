import { findBubblewrap } from '../../adapters/sandbox/bubblewrap.ts';

export const hasSandbox =
  process.env.SPECMILL_TEST_EVERYTHING === '1' || 'program' in (await findBubblewrap(process.env));

/** Leaves out the warning that every build gets on a machine with no sandbox. */
export function ownWarnings(warnings: string[]): string[] {
  return warnings.filter((warning) => hasSandbox || !warning.startsWith('Checks run without a sandbox'));
}
