import { type Benchmark, formatMs } from './support/benchmark.ts';
import { baseSize, buildBase, buildChain, buildLong, loopBase, loopChain } from './support/chain.ts';

/** It compares the time between landings, since start-up spread over more tasks would hide growth. */
export const growthInTasks: Benchmark = {
  async measure(run) {
    const long = await buildLong(run);
    const short = await buildChain(run, { tasks: long.tasks / 10, files: long.files });
    return [
      {
        label: 'Growth: ten times the tasks',
        value: long.betweenLandingsMs / short.betweenLandingsMs,
        unit: '×',
        target: { atMost: 1.3 },
        raw: [short, long]
          .map((chain) => `${formatMs(chain.betweenLandingsMs)} a task over ${chain.tasks}`)
          .join(', '),
      },
    ];
  },
};

/** It compares the whole command, since the mirror and the first checkout grow with the files too. */
export const growthInFiles: Benchmark = {
  async measure(run) {
    const size = { ...baseSize(run), files: baseSize(run).files * 10 };
    const [smallLoopMs, largeLoopMs] = [await loopBase(run), await loopChain(run, size)];
    const [small, large] = [await buildBase(run), await buildChain(run, size)];
    const change = (fromMs: number, toMs: number) => `${formatMs(fromMs)} to ${formatMs(toMs)}`;
    return [
      {
        label: "Growth: ten times the files, over the shell loop's",
        value: large.perTaskMs / small.perTaskMs / (largeLoopMs / smallLoopMs),
        unit: '×',
        target: { atMost: 1 },
        raw:
          `${change(small.perTaskMs, large.perTaskMs)} a task ` +
          `(${change(small.betweenLandingsMs, large.betweenLandingsMs)} between landings), ` +
          `the loop ${change(smallLoopMs, largeLoopMs)}`,
      },
    ];
  },
};
