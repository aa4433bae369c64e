import { chooseTasks } from '../../core/admission.ts';
import type { BuildTx } from '../../db/build-tx.ts';
import { listReadyTasks, listRunningPaths } from '../../db/tasks.ts';
import { startAttempt } from './attempts.ts';

/** Starts ready tasks, critical path first, until the build has as many in flight as it may. */
export async function admitTasks(tx: BuildTx): Promise<void> {
  // A modification of code that is already broken is reported before any model call.
  if (tx.build.kind === 'modification' && tx.build.ledger === null) return;
  const running = await listRunningPaths(tx.db, tx.build.id);
  for (;;) {
    const places = tx.build.options.workers - running.length;
    if (places <= 0) return;
    const ready = await listReadyTasks(
      tx.db,
      tx.build.id,
      running.flatMap(({ paths }) => paths),
      places,
    );
    for (const task of chooseTasks(ready, places)) {
      tx.emit('task.started', task.taskId, { title: task.definition.title });
      await startAttempt(tx, task, { isLast: false });
      running.push(task);
    }
    // A full page may hide more tasks behind the ones that shared a file.
    if (ready.length < places) return;
  }
}
