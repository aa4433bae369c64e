// The judge's tasks are offers. One that comes to nothing leaves the build's record as it was.
import { policyOf } from '../../../core/builds/policy.ts';
import { warn } from '../../../db/builds/warnings.ts';
import type { TaskRow } from '../../../db/schema/tasks.ts';
import { listDependents } from '../../../db/tasks/dependencies.ts';
import { listTasks } from '../../../db/tasks/tasks.ts';
import type { WakingTx } from '../../base/change-build.ts';
import { callOff, retireTask } from './call-off.ts';

/** Retires a task of the judge's, and the fixes that wait for it. With no `error` it had nothing to change. */
export async function dropTask(tx: WakingTx, task: TaskRow, error: string | null): Promise<void> {
  const { key, taskId, origin, definition } = task;
  await retireTask(tx, task, error);
  tx.emit('task.dropped', taskId, { error });
  tx.woken.add(key);
  const name = origin === 'refine' ? 'The refine' : `Task ${taskId} of the replan (${definition.title})`;
  if (error !== null) await warn(tx, `${name} was dropped. ${error}`);

  const dependents = await listDependents(tx.db, key);
  if (dependents.length === 0) return;
  await dropEach(
    tx,
    (open) => open.origin === 'fix' && dependents.includes(open.key),
    `It depends on Task ${taskId}.`,
  );
}

/** Drops the refine at whatever stage it is. False if none is under way. */
export function dropRefine(tx: WakingTx, error: string | null): Promise<boolean> {
  return dropEach(tx, ({ origin, status }) => origin === 'refine' && status === 'running', error);
}

/** Drops each of the judge's tasks that has not landed. */
export async function dropOffers(tx: WakingTx, error: string): Promise<void> {
  await dropEach(tx, (task) => policyOf(tx.build, task).isOffer, error);
}

/** False if no open task fits. They are listed anew after each drop, which may have taken others along. */
async function dropEach(
  tx: WakingTx,
  fits: (task: TaskRow) => boolean,
  error: string | null,
): Promise<boolean> {
  const task = (await listTasks(tx.db, tx.build.id, ['pending', 'running'])).find(fits);
  if (!task) return false;
  await callOff(tx, task);
  await dropTask(tx, task, error);
  await dropEach(tx, fits, error);
  return true;
}
