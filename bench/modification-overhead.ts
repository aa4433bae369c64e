import type { Benchmark } from './support/benchmark.ts';
import { withDeployment } from './support/deployment.ts';

export const modificationOverhead: Benchmark = {
  async measure({ rig }) {
    // It runs a server in this process, which the other benchmarks need not load.
    const { measureModification } = await import('./modification.ts');
    const { firstOverheadMs, overheadMs } = await withDeployment(
      rig,
      () => {
        throw new Error('The modification has a stand-in model of its own.');
      },
      ({ env }) => measureModification(env),
    );
    const figureOf = (label: string, ms: number) => ({
      label,
      value: ms / 1000,
      unit: 's' as const,
      target: { below: 2 },
      raw: "from the request to the artifacts, less the checks' own time",
    });
    return [
      figureOf("A modification's overhead, a server's first request", firstOverheadMs),
      figureOf("A modification's overhead, its second request", overheadMs),
    ];
  },
};
