// How far into the train checks start. A failure wastes every run behind it.

import type { AttemptState } from '../builds/task-step.ts';
import { countFailed, longestRun } from './base.ts';

interface Rider {
  attempt: { state: AttemptState };
  /** Its checks have ended, though their verdicts may still wait for its parent's. */
  hasRun: boolean;
}

/** Past the first few, a run is begun only where it has at least this chance to count. */
const LEAST_CHANCE = 0.75;
const LEAST_WINDOW = 2;
/** One failure says too little to halve the speed of a short plan for. */
const AFTER_ONE_FAILURE = 3;

/** How many candidates are checked at once. A stated `checkConcurrency` is the user's word on that. */
export function decideWindow(firstAttempts: readonly AttemptState[], checkConcurrency?: number): number {
  const failed = countFailed(firstAttempts);
  // Once one has failed, Laplace's rule keeps a short run of luck from opening the window wide.
  const failureRate = failed === 0 ? 0 : (failed + 1) / (firstAttempts.length + 2);
  const least = failed > 1 ? LEAST_WINDOW : AFTER_ONE_FAILURE;
  return checkConcurrency ?? Math.max(least, 1 + longestRun(failureRate, LEAST_CHANCE));
}

/** Whether a candidate at the end of this line is in the window however the build has fared. */
export function hasRoom(line: readonly Rider[], checkConcurrency?: number): boolean {
  return line.filter(({ hasRun }) => !hasRun).length < (checkConcurrency ?? LEAST_WINDOW);
}

/** The queued candidates whose turn has come. A window that narrows stops no run. */
export function listDue<C extends Rider>(line: readonly C[], window: number): C[] {
  return line
    .filter(({ hasRun }) => !hasRun)
    .slice(0, window)
    .filter(({ attempt }) => attempt.state === 'queued');
}
