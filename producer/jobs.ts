// The jobs of a flow: their ids, which are deterministic, their names, and their data, which is ids only.

import * as z from 'zod';
import type { JobNode, JobRef } from '../adapters/queue/queues.ts';
import { oneLine, truncate } from '../core/base/text.ts';
import type { Stage } from '../core/builds/stage.ts';
import type { Flow } from '../db/builds/flows.ts';

/** Work for a stage that is no part of a task's chain, and the stage that does it. */
const ERRANDS = {
  replan: 'generate',
  review: 'generate',
  push: 'write',
  squash: 'write',
  deliver: 'write',
  baseline: 'validate',
  final: 'validate',
  evidence: 'validate',
} as const satisfies Record<string, Stage>;

export type ErrandName<S extends Stage = Stage> = {
  [Name in keyof typeof ERRANDS]: (typeof ERRANDS)[Name] extends S ? Name : never;
}[keyof typeof ERRANDS];

/** A build runs any number at once of those that are about an attempt, and one of each other. */
export type Errand = ErrandName | { name: ErrandName; task: TitledTask; attemptId?: number };

interface TitledTask {
  taskId: string;
  definition: { title: string };
}

type TitledFlow = Flow & { title: string };

export const buildDataSchema = z.object({
  buildId: z.string(),
  epoch: z.number(),
  /** The task that the job is about, for people and for Bull Board's link. */
  taskId: z.string().optional(),
});
export const taskDataSchema = buildDataSchema.extend({ taskKey: z.number() });
export const gateDataSchema = buildDataSchema.extend({
  needsKey: z.number(),
  taskKey: z.number().optional(),
});
export const stageDataSchema = z.union([
  taskDataSchema.extend({ attempt: z.number(), round: z.number(), callId: z.number().optional() }),
  buildDataSchema.extend({ errand: z.string(), attemptId: z.number().optional() }),
]);

export type StageData = z.infer<typeof stageDataSchema>;

/** How long a job that waits to be promoted sleeps before it looks for itself. */
export const PARKED_MS = 24 * 60 * 60 * 1000;

const LOWEST_PRIORITY = 2_097_151;
/** Stage jobs are served in turn. Admission caps each build's share, so a large one starves none. */
const IN_TURN = 2;
const FIRST = 1;
const MAX_NAME_LENGTH = 120;

export function buildJob(flow: Flow): JobRef {
  return { queue: 'build', id: idOf('build', flow) };
}

export function taskJob(flow: Flow, taskKey: number): JobRef {
  return { queue: 'task', id: idOf('task', flow, taskKey) };
}

export function gateJob(flow: Flow, taskKey: number, needsKey: number): JobRef {
  return { queue: 'gate', id: idOf('gate', flow, taskKey, needsKey) };
}

export function buildNode(flow: TitledFlow, children: JobNode[]): JobNode {
  return { ...buildJob(flow), name: flow.title, data: dataOf(flow), priority: FIRST, children };
}

export function taskNode(
  flow: Flow,
  task: TitledTask & { key: number; rank: number },
  needs: { needsKey: number; needsId: string }[],
): JobNode {
  const priority = Math.max(FIRST, LOWEST_PRIORITY - task.rank);
  return {
    ...taskJob(flow, task.key),
    name: nameTask(task),
    data: { ...dataOf(flow), taskId: task.taskId, taskKey: task.key },
    priority,
    children: needs.map(({ needsKey, needsId }) => ({
      ...gateJob(flow, task.key, needsKey),
      name: `needs ${needsId} · ${nameTask(task)}`,
      data: { ...dataOf(flow), taskId: task.taskId, needsKey, taskKey: task.key },
      priority,
      delayMs: PARKED_MS,
    })),
  };
}

/** A child of the generate job that has `data`. It goes first, since a conversation's cache is cooling. */
export function commandNode(data: StageData, callId: number, take: number, parentName: string): JobNode {
  const name = parentName.replace(/^\S+/, 'command');
  const id = idOf('command', { id: data.buildId, epoch: data.epoch }, callId, take);
  return { queue: 'validate', id, name, data: { ...data, callId }, priority: FIRST };
}

/** Keeps the build's job waiting while a large flow is added in parts. */
export function holdNode(flow: Flow): JobNode {
  const id = idOf('hold', flow);
  return { queue: 'gate', id, name: 'adding tasks', data: dataOf(flow), priority: FIRST, delayMs: PARKED_MS };
}

/**
 * validate ← write ← generate, or the end of that chain. `take` rises only where the same chain has
 * run to no effect, as after an operator removed one of its jobs.
 */
export function chainNode(
  flow: Flow,
  task: { key: number; taskId: string; name: string },
  { attempt, round, stages }: { attempt: number; round: number; stages: Stage[] },
  take: number,
): JobNode {
  const stage = stages.at(-1) ?? 'validate';
  const earlier = stages.slice(0, -1);
  return {
    queue: stage,
    id: idOf(stage, flow, task.key, attempt, round, take),
    name: `${stage}#${attempt}${round === 0 ? '' : `.${round}`} · ${task.name}`,
    data: { ...dataOf(flow), taskId: task.taskId, taskKey: task.key, attempt, round } satisfies StageData,
    priority: IN_TURN,
    children: earlier.length > 0 ? [chainNode(flow, task, { attempt, round, stages: earlier }, take)] : [],
  };
}

export function errandNode(flow: TitledFlow, errand: Errand, take: number | string = 0): JobNode {
  const { name, task, attemptId } = typeof errand === 'string' ? { name: errand } : errand;
  const data: StageData = { ...dataOf(flow), taskId: task?.taskId, errand: name, attemptId };
  const id = idOf(workOf(name, attemptId), flow, take);
  // No landing waits for evidence, but the build's end does, so it must not starve in a busy queue.
  const priority = name === 'evidence' ? IN_TURN : FIRST;
  return {
    queue: ERRANDS[name],
    id,
    name: `${name} · ${task ? nameTask(task) : flow.title}`,
    data,
    priority,
  };
}

export function baselineNode(build: TitledFlow & { headCommit: string }): JobNode {
  return errandNode(build, 'baseline', build.headCommit);
}

/** Names an errand's lease. */
export function workOf(errand: string, attemptId: number | undefined): string {
  return attemptId === undefined ? errand : `${errand}-${attemptId}`;
}

function nameTask({ taskId, definition }: TitledTask): string {
  return truncate(oneLine(`Task ${taskId}: ${definition.title}`), MAX_NAME_LENGTH);
}

function idOf(kind: string, { id, epoch }: Flow, ...parts: (string | number)[]): string {
  return [kind, id, epoch, ...parts].join('-');
}

function dataOf({ id, epoch }: Flow) {
  return { buildId: id, epoch };
}
