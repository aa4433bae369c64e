// Which commit a task may start on before what it needs has landed.
import type { AttemptState } from '../builds/task-step.ts';
import { isManifest } from '../files/manifests.ts';

/** What became of the unlanded work that an attempt was built on. */
export type Fate = 'landed' | 'open' | 'lost';

interface Rider {
  commit: string;
  paths: readonly string[];
  amended: boolean;
  checked: object | null;
  task: { definition: { commands: readonly string[]; testFirst: boolean } };
}

/** Work is begun only where it has at least this chance that all beneath it lands as it is. */
const LEAST_CHANCE = 0.25;
/** A build is taken to have begun with this many first attempts that landed. */
const BENEFIT_OF_THE_DOUBT = 2;
/** Only so many are looked at, so that a build soon looks ahead again after a bad stretch. */
const LATEST = 12;

/** The last of the `wanted` candidates, with all that its commit holds. With none wanted, the tip. */
export function chooseBase<C extends Rider>(
  tip: string,
  line: readonly C[],
  wanted: (candidate: C) => boolean,
) {
  const ahead = line.slice(0, line.findLastIndex(wanted) + 1);
  return { commit: ahead.at(-1)?.commit ?? tip, ahead };
}

/**
 * The front of the line that may be built on. None of it is still to gain a lockfile or a generator's output, and
 * none is a test that comes before its code, whose failure the next task has to be shown.
 */
export function listFirm<C extends Rider>(line: readonly C[], isTest: (path: string) => boolean): C[] {
  const first = line.findIndex((rider) => {
    const { amended, checked, task, paths } = rider;
    const mayGain =
      !amended && checked === null && (task.definition.commands.length > 0 || paths.some(isManifest));
    return mayGain || mayOwe(rider, isTest);
  });
  return line.slice(0, first < 0 ? line.length : first);
}

/** Whether it may be a test that comes before its code, and so land with failures. */
export function mayOwe({ task, paths }: Rider, isTest: (path: string) => boolean): boolean {
  return task.definition.testFirst || (paths.length > 0 && paths.every(isTest));
}

/** How many unlanded commits may lie beneath new work, given how the latest first attempts ended. */
export function decideDepth(firstAttempts: readonly AttemptState[]): number {
  const latest = firstAttempts.slice(0, LATEST);
  return longestRun(countFailed(latest) / (latest.length + BENEFIT_OF_THE_DOUBT), LEAST_CHANCE);
}

/** The most attempts in a row that all pass with at least the given chance. */
export function longestRun(failureRate: number, leastChance: number): number {
  if (failureRate === 0) return Number.POSITIVE_INFINITY;
  return Math.floor(Math.log(leastChance) / Math.log(1 - failureRate));
}

export function countFailed(states: readonly AttemptState[]): number {
  return states.filter((state) => state === 'failed').length;
}

export function fateOf(ahead: readonly AttemptState[]): Fate {
  if (ahead.includes('failed')) return 'lost';
  return ahead.every((state) => state === 'landed') ? 'landed' : 'open';
}
