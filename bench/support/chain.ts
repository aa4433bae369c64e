// A chain of tasks with an instant model and `true` as the check: all of its time is Specmill's.
import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { execa } from 'execa';
import type { Script } from '../../test/stand-ins/model/server.ts';
import { type Run, shared, timeMs } from './benchmark.ts';
import { readLandings, timeBuild } from './build.ts';
import { withDeployment } from './deployment.ts';
import { contentOf, fileOf, planChain, replyTo } from './plans.ts';
import { createRepository, GIT_ENV, git } from './repository.ts';

const TASKS_PER_SAMPLE = 50;

export interface ChainSize {
  tasks: number;
  files: number;
}

export const baseSize = ({ quick }: Run): ChainSize =>
  quick ? { tasks: 5, files: 100 } : { tasks: 100, files: 5000 };

export const buildBase = shared((run) => buildChain(run, baseSize(run)));
export const loopBase = shared((run) => loopChain(run, baseSize(run)));
export const buildLong = shared((run) => buildChain(run, { ...baseSize(run), tasks: run.quick ? 30 : 2000 }));

export function buildChain({ rig, quick }: Run, size: ChainSize) {
  const tasks = planChain(size.tasks);
  const sampleEvery = quick ? 2 : TASKS_PER_SAMPLE;
  const samples: Promise<number>[] = [];
  let pid: number | undefined;
  const script: Script = (request) => {
    if (request.turn === 1 && Number(request.taskId) % sampleEvery === 0) samples.push(readResidentMb(pid));
    return replyTo(request, tasks);
  };
  return withDeployment(rig, script, async (deployment) => {
    const { build, wallMs } = await timeBuild(
      deployment,
      ['run'],
      { tasks, files: size.files },
      (started) => {
        pid = started;
      },
    );
    const landings = await readLandings(deployment, build.buildId);
    return {
      ...size,
      /** With the start of the process, the mirror and the first checkout spread over the tasks. */
      perTaskMs: wallMs / size.tasks,
      betweenLandingsMs: (Math.max(...landings) - Math.min(...landings)) / (size.tasks - 1),
      residentMb: await Promise.all(samples),
    };
  });
}

/** The time for each task of a shell script that makes the same commits in a checkout that is ready. */
export async function loopChain({ rig }: Run, size: ChainSize): Promise<number> {
  const cwd = await createRepository(rig.folder, size.files);
  const tasks = planChain(size.tasks);
  const steps = tasks.map(
    (task) =>
      `printf '${contentOf(task)}' >${fileOf(task)}; true; git add -A; git commit -qm 'Task ${task.id}'`,
  );
  await execa('mkdir', ['-p', ...new Set(tasks.map((task) => dirname(fileOf(task))))], { cwd });
  // Git reads again every file that is as new as the index, which would slow the loop unfairly.
  await execa('sh', ['-c', 'sleep 1; git update-index --refresh --force-write-index'], { cwd, env: GIT_ENV });
  const ms = await timeMs(() =>
    execa('sh', ['-e'], { cwd, env: GIT_ENV, input: steps.join('\n'), cancelSignal: rig.signal }),
  );
  assert.equal(Number(await git(cwd, ['rev-list', '--count', 'HEAD'])), size.tasks + 1);
  await rm(cwd, { recursive: true });
  return ms / size.tasks;
}

async function readResidentMb(pid: number | undefined): Promise<number> {
  const { stdout } = await execa('ps', ['-o', 'rss=', '-p', String(pid)], { reject: false });
  return Number.parseInt(stdout, 10) / 1024;
}
