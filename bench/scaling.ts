import { type Benchmark, formatMs, type Run } from './support/benchmark.ts';
import { timeBuild } from './support/build.ts';
import { withDeployment } from './support/deployment.ts';
import { planIndependent, replyTo } from './support/plans.ts';

/** Twice what four pods can generate, so that the pods are the limit and admission is not. */
const WORKERS = 32;

export const scaling: Benchmark = {
  async measure(run) {
    const [oneMs, fourMs] = [await buildOn(run, 1), await buildOn(run, 4)];
    return [
      {
        label: 'Scaling out: 4 generate pods over 1',
        value: oneMs / fourMs,
        unit: '×',
        target: { atLeast: 3.5 },
        raw: `${formatMs(oneMs)} and ${formatMs(fourMs)} from enqueue to end`,
      },
    ];
  },
};

function buildOn({ rig, quick }: Run, generatePods: number): Promise<number> {
  const tasks = quick ? planIndependent(8, 200) : planIndependent(48, 10_000);
  const generate = ['--stage', 'generate', '--concurrency', '4'];
  return withDeployment(
    rig,
    (request) => replyTo(request, tasks),
    async (deployment) => {
      const pods = [['--stage', 'write,validate'], ...Array.from({ length: generatePods }, () => generate)];
      await Promise.all(pods.map(deployment.addPod));
      const { build } = await timeBuild(deployment, ['enqueue', '--wait'], { tasks, workers: WORKERS });
      return build.duration;
    },
  );
}
