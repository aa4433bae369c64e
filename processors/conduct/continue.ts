import { isDeepStrictEqual } from 'node:util';
import { specIdOf } from '../../core/names.ts';
import { matchTasks } from '../../core/task-match.ts';
import { LIVE_STATES } from '../../core/task-step.ts';
import { listAttemptsIn } from '../../db/attempts.ts';
import type { BuildTx } from '../../db/build-tx.ts';
import { readSpec, saveSpec } from '../../db/builds.ts';
import { openDeliveries } from '../../db/deliveries.ts';
import { deleteDependencies, insertDependencies } from '../../db/dependencies.ts';
import { revokeTaskLeases } from '../../db/leases.ts';
import type { TaskRow } from '../../db/schema/tasks.ts';
import type { Store } from '../../db/store.ts';
import { insertTasks, listTasks, updateTask } from '../../db/tasks.ts';
import { readTrain } from '../../db/train.ts';
import type { PreparedBuild } from '../../producer/prepare.ts';
import { toTaskGraph } from '../../producer/task-rows.ts';
import { keepDiscovered } from '../external/discover.ts';
import { restack } from './advance.ts';
import { abandonAttempt } from './attempts.ts';
import { reviveBuild } from './control.ts';
import { reopenTask } from './settle.ts';

/**
 * Goes on with a build from a spec and a config that may have been edited. Tasks whose text is the same
 * keep what they have, and the new and changed ones are built on top. Any edit also reopens stuck tasks.
 */
export function continueBuild(
  store: Store,
  buildId: string,
  prepared: PreparedBuild,
  queuePrefix: string,
): Promise<void> {
  return reviveBuild(store, buildId, queuePrefix, async (tx) => {
    const { spec } = await readSpec(tx.db, buildId);
    const edited = spec.text !== prepared.spec.text || !isDeepStrictEqual(tx.build.config, prepared.config);
    await keepDiscovered(tx, prepared.plan.tasks, () => replaceTasks(tx, prepared));
    await replaceRules(tx, prepared);
    await openDeliveries(tx, prepared.pullTarget ?? null);
    if (!edited) return;
    for (const task of await listTasks(tx.db, buildId, ['failed', 'escalated'])) await reopenTask(tx, task);
  });
}

async function replaceTasks(
  tx: BuildTx,
  { plan: { tasks, ...plan }, spec, skips }: PreparedBuild,
): Promise<void> {
  const buildId = tx.build.id;
  const stored = await listTasks(tx.db, buildId);
  const matches = matchTasks(
    stored.filter(({ origin }) => origin === 'plan'),
    tasks,
  );
  const kept = new Set(matches.values());
  const newIds = new Set(tasks.map(({ id }) => id));
  const live = await listAttemptsIn(tx.db, buildId, LIVE_STATES);
  const callOff = async ({ key }: TaskRow) => {
    for (const { id } of live.filter(({ taskKey }) => taskKey === key)) await abandonAttempt(tx, id);
    await revokeTaskLeases(tx.db, buildId, key);
  };

  for (const row of stored) {
    // Tasks that the build added for itself stay once they have landed.
    if (row.origin !== 'plan' && row.status === 'completed' && !newIds.has(row.taskId)) continue;
    // Ids can change places, so each is set aside before any is given out.
    const aside = { taskId: `${row.taskId}~${row.key}` };
    if (kept.has(row)) {
      if (matches.get(row.taskId) !== row) await updateTask(tx.db, row.key, aside);
    } else {
      await callOff(row);
      await updateTask(tx.db, row.key, { ...aside, retired: true, status: 'skipped' });
    }
  }

  const graph = toTaskGraph(buildId, tasks, skips);
  const keys = await insertTasks(
    tx.db,
    graph.rows.filter(({ taskId }) => !matches.has(taskId)),
  );
  for (const { status, note, ...fields } of graph.rows) {
    const row = matches.get(fields.taskId);
    if (!row) continue;
    keys.set(fields.taskId, row.key);
    const skipChanged = row.status !== 'completed' && (status === 'skipped') !== (row.status === 'skipped');
    if (skipChanged) await callOff(row);
    await updateTask(tx.db, row.key, {
      ...fields,
      ...(skipChanged && { status, note, error: null, escalation: null }),
    });
  }
  await deleteDependencies(tx.db, buildId);
  await insertDependencies(tx.db, graph.edges(keys));
  await saveSpec(tx.db, { buildId, spec, plan });
  tx.update({ title: plan.title, specId: specIdOf(plan), specPath: spec.path });
}

async function replaceRules(tx: BuildTx, { config, options }: PreparedBuild): Promise<void> {
  if (!isDeepStrictEqual(config.check, tx.build.config.check)) tx.update({ ledger: null });
  // Verdicts reached under other rules say nothing under these.
  if (!isDeepStrictEqual(config, tx.build.config)) {
    for (const candidate of await readTrain(tx.db, tx.build.id)) await restack(tx, candidate);
  }
  tx.update({ config, options });
}
