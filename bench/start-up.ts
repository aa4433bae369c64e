import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { type Benchmark, formatMs, median, timeMs } from './support/benchmark.ts';
import { startCli } from './support/deployment.ts';
import { planChain, toSpec } from './support/plans.ts';

export const startUp: Benchmark = {
  async measure({ rig, quick }) {
    const spec = join(rig.folder, 'small-plan.md');
    await writeFile(spec, toSpec(planChain(5)));
    const env = { PATH: process.env.PATH ?? '', HOME: rig.folder };
    const times: Record<'node' | 'plan' | 'help', number[]> = { node: [], plan: [], help: [] };
    for (let round = 0; round < (quick ? 1 : 7); round++) {
      times.node.push(await timeMs(() => execa(process.execPath, ['-e', '0'], { env, extendEnv: false })));
      times.plan.push(await timeMs(() => startCli(rig, ['plan', spec], env)));
      times.help.push(await timeMs(() => startCli(rig, ['--help'], env)));
    }
    const nodeMs = median(times.node);
    const overNode = (ms: number) => ({
      value: ms / nodeMs,
      unit: '×',
      raw: `${formatMs(ms)} against ${formatMs(nodeMs)} for node -e 0`,
    });
    return [
      { label: 'Start-up: plan', target: { atMost: 5 }, ...overNode(median(times.plan)) },
      { label: 'Start-up: --help', target: { atMost: 3 }, ...overNode(median(times.help)) },
    ];
  },
};
