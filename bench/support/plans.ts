import { createHash } from 'node:crypto';
import { delayed, writes } from '../../test/stand-ins/model/replies.ts';
import type { ModelRequest, Reply } from '../../test/stand-ins/model/server.ts';
import { specOf } from '../../test/support/spec.ts';

export interface BenchTask {
  /** From 1, in the plan's order. */
  id: number;
  needs: number[];
  modelMs: number;
  failsFirst?: boolean;
}

export const MADE_FOLDER = 'made';
export const BROKEN = 'BROKEN';

export const fileOf = ({ id }: BenchTask) => `${MADE_FOLDER}/${Math.floor(id / 50)}/part-${id}.txt`;
export const contentOf = ({ id }: BenchTask) => `part ${id}\n`;

export function planChain(count: number): BenchTask[] {
  return idsUpTo(count).map((id) => ({ id, needs: id > 1 ? [id - 1] : [], modelMs: 0 }));
}

export function planIndependent(count: number, modelMs: number): BenchTask[] {
  return idsUpTo(count).map((id) => ({ id, needs: [], modelMs }));
}

/** Each task needs two of the layer before it, and its model takes 1 to 4 s. It is the same plan every time. */
export function planLayers(count: number, width: number): BenchTask[] {
  return idsUpTo(count).map((id) => {
    const layerBefore = (Math.floor((id - 1) / width) - 1) * width + 1;
    const first = draw(`first ${id}`, width);
    const second = (first + 1 + draw(`second ${id}`, width - 1)) % width;
    const needs = id > width ? [layerBefore + first, layerBefore + second] : [];
    return { id, needs, modelMs: 1000 + draw(`model ${id}`, 3001) };
  });
}

export function failAFifth(tasks: BenchTask[]): BenchTask[] {
  const shuffled = tasks.toSorted((a, b) => draw(`fails ${a.id}`, 1e6) - draw(`fails ${b.id}`, 1e6));
  const failing = new Set(shuffled.slice(0, Math.round(tasks.length / 5)));
  return tasks.map((task) => ({ ...task, failsFirst: failing.has(task) }));
}

export function attemptsOf({ failsFirst }: BenchTask): number {
  return failsFirst ? 2 : 1;
}

/** The least time in which any scheduler could build the plan. */
export function boundMs(tasks: BenchTask[], workers: number, checkMs: number): number {
  const ends = new Map<number, number>();
  let totalMs = 0;
  for (const task of tasks) {
    const workMs = attemptsOf(task) * (task.modelMs + checkMs);
    ends.set(task.id, Math.max(0, ...task.needs.map((id) => ends.get(id) ?? 0)) + workMs);
    totalMs += workMs;
  }
  return Math.max(...ends.values(), totalMs / workers);
}

export function toSpec(tasks: BenchTask[], title = 'Benchmark'): string {
  return specOf(
    tasks.map((task) => ({ file: fileOf(task), needs: task.needs })),
    title,
  );
}

/** An attempt is two calls: one that takes the task's time and writes its file, and one that ends the turn. */
export function replyTo(request: ModelRequest, tasks: BenchTask[]): Reply {
  const task = tasks[Number(request.taskId) - 1];
  if (!task) throw new Error(`The plan has no task "${request.taskId}".`);
  const content = request.attempt < attemptsOf(task) ? `${BROKEN}\n` : contentOf(task);
  return delayed(writes(request, { [fileOf(task)]: content }), request.turn === 1 ? task.modelMs : 0);
}

function idsUpTo(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index + 1);
}

function draw(seed: string, below: number): number {
  return createHash('sha256').update(seed).digest().readUInt32BE() % below;
}
