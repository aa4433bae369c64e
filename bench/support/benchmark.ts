import type { Rig } from './rig.ts';

export type Target = { atMost: number } | { atLeast: number } | { below: number } | { above: number };

export interface Figure {
  label: string;
  value: number;
  unit: string;
  target: Target;
  /** The measurements that the value comes from. */
  raw: string;
}

/** One of the `--runs`. Both sides of a ratio come from the same one. */
export interface Run {
  rig: Rig;
  quick: boolean;
}

export interface Benchmark {
  /** Starts work that only sleeps, which can go on beside the other benchmarks. */
  begin?(run: Run): void;
  measure(run: Run): Promise<Figure[]>;
}

/** Takes a measurement once in a run, however many benchmarks use it. */
export function shared<T>(measure: (run: Run) => Promise<T>): (run: Run) => Promise<T> {
  const taken = new WeakMap<Run, Promise<T>>();
  return (run) => {
    const result = taken.get(run) ?? measure(run);
    taken.set(run, result);
    return result;
  };
}

export async function timeMs(act: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await act();
  return performance.now() - began;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function formatMs(ms: number): string {
  return ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(2)} s`;
}
