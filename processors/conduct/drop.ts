// The judge's tasks are offers. One that comes to nothing leaves the build's record as it was.
import { LIVE_STATES } from '../../core/task-step.ts';
import { listAttemptsIn, updateAttempt } from '../../db/attempts.ts';
import type { BuildTx } from '../../db/build-tx.ts';
import { listDependents } from '../../db/dependencies.ts';
import type { TaskRow } from '../../db/schema/tasks.ts';
import { listTasks, updateTask } from '../../db/tasks.ts';
import { dropCandidate } from '../../db/train.ts';
import { warn } from '../../db/warnings.ts';

/** Retires a task of the judge's, and the fixes that wait for it. With no `error` it had nothing to change. */
export async function dropTask(tx: BuildTx, task: TaskRow, error: string | null): Promise<void> {
  const { key, taskId, origin, definition } = task;
  // The id is given up, as an edited spec may want it.
  const retired = { taskId: `${taskId}~${key}`, retired: true };
  await updateTask(tx.db, key, { ...retired, status: 'skipped', error, endedAt: new Date() });
  tx.emit('task.dropped', taskId, { error });
  tx.woken.add(key);
  const name = origin === 'refine' ? 'The refine' : `Task ${taskId} of the replan (${definition.title})`;
  if (error !== null) await warn(tx, `${name} was dropped. ${error}`);

  for (const dependent of await listDependents(tx.db, key)) {
    const waiting = (await listTasks(tx.db, tx.build.id, ['pending'])).find((row) => row.key === dependent);
    if (waiting?.origin === 'fix') await dropTask(tx, waiting, `It depends on Task ${taskId}.`);
  }
}

/** Drops the refine at whatever stage it is. False if none is under way. */
export async function dropRefine(tx: BuildTx, error: string | null): Promise<boolean> {
  const refine = (await listTasks(tx.db, tx.build.id, ['running'])).find(({ origin }) => origin === 'refine');
  if (!refine) return false;
  for (const { id, taskKey } of await listAttemptsIn(tx.db, tx.build.id, LIVE_STATES)) {
    if (taskKey !== refine.key) continue;
    await updateAttempt(tx.db, id, { state: 'failed', endedAt: new Date() });
    await dropCandidate(tx.db, id);
  }
  await dropTask(tx, refine, error);
  return true;
}
