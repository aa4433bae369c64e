import { groupBy } from '../../core/collections.ts';
import type { Task } from '../../core/plan.ts';
import { type BuildTx, withBuild } from '../../db/build-tx.ts';
import { insertDependencies, listDependencies } from '../../db/dependencies.ts';
import type { Store } from '../../db/store.ts';
import { listTasks, updateTask } from '../../db/tasks.ts';
import { addTasks } from '../../producer/add-tasks.ts';
import { addFlow, replaceFlow } from '../../producer/flow.ts';
import { getPosting, requireActive } from './board.ts';

/** Adds work that an agent came across to a running build. */
export async function addDiscoveredTask(store: Store, buildId: string, task: Task): Promise<void> {
  const build = await withBuild(store.db, buildId, async (tx) => {
    requireActive(tx.build);
    for (const needed of task.dependsOn) await getPosting(tx.db, buildId, needed);
    await addTasks(tx, [task], 'discovered');
    return replaceFlow(tx);
  });
  await addFlow(store, build);
}

/**
 * Keeps discovered tasks, which no spec holds, through a replacement of the plan's. They are out of its sight
 * while it runs. One whose id the new plan uses is left to be retired.
 */
export async function keepDiscovered(
  tx: BuildTx,
  planned: readonly Pick<Task, 'id'>[],
  replacePlan: () => Promise<void>,
): Promise<void> {
  const plannedIds = new Set(planned.map(({ id }) => id));
  const kept = (await listTasks(tx.db, tx.build.id)).filter(
    ({ origin, taskId }) => origin === 'discovered' && !plannedIds.has(taskId),
  );
  if (kept.length === 0) return replacePlan();
  const edgesOf = groupBy(await listDependencies(tx.db, tx.build.id), ({ taskKey }) => taskKey);
  for (const { key } of kept) await updateTask(tx.db, key, { retired: true });
  await replacePlan();
  for (const { key } of kept) await updateTask(tx.db, key, { retired: false });

  const present = await listTasks(tx.db, tx.build.id);
  const byKey = new Map(present.map((task) => [task.key, task]));
  const byId = new Map(present.map((task) => [task.taskId, task]));
  for (const { key, definition } of kept) {
    // A dependency may have been renumbered, reworded or removed.
    const found = (edgesOf.get(key) ?? []).flatMap(
      (edge) => byKey.get(edge.needsKey) ?? byId.get(edge.needsId) ?? [],
    );
    const needed = [...new Set(found)];
    await insertDependencies(
      tx.db,
      needed.map((task) => ({ taskKey: key, needsKey: task.key })),
    );
    await updateTask(tx.db, key, {
      definition: { ...definition, dependsOn: needed.map(({ taskId }) => taskId) },
    });
  }
}
