import { type Benchmark, median } from './support/benchmark.ts';
import { buildLong } from './support/chain.ts';

/** The worker is the `run` process of the long chain. Its first quarter is the warm-up. */
export const memory: Benchmark = {
  async measure(run) {
    const { residentMb, tasks } = await buildLong(run);
    const quarter = Math.floor(residentMb.length / 4);
    const warmMb = median(residentMb.slice(quarter, 2 * quarter));
    const lastMb = median(residentMb.slice(-quarter));
    return [
      {
        label: 'Memory: highest resident sample',
        value: Math.max(...residentMb),
        unit: 'MB',
        target: { below: 250 },
        raw: `${residentMb.map(Math.round).join(' ')} through ${tasks} tasks`,
      },
      {
        label: 'Memory: last quarter over second',
        value: lastMb / warmMb,
        unit: '×',
        target: { atMost: 1.1 },
        raw: `${Math.round(warmMb)} MB, then ${Math.round(lastMb)} MB`,
      },
    ];
  },
};
