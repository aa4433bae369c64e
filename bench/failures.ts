import type { Benchmark } from './support/benchmark.ts';
import { buildFailing, overBound } from './support/layered.ts';

export const failures: Benchmark = {
  measure: async (run) => [{ label: 'With failures', ...overBound(await buildFailing(run), 1.2) }],
};
