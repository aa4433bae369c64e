import { isActive } from '../../core/build.ts';
import { outcomeOf, redOnTip } from '../../core/outcome.ts';
import { findFinalVerdicts } from '../../db/build-checks.ts';
import { withBuild } from '../../db/build-tx.ts';
import { findBuild } from '../../db/builds.ts';
import type { BuildRow } from '../../db/schema/builds.ts';
import { countTasks, hasUnsettledTasks } from '../../db/tasks.ts';
import { BASELINE, buildDataSchema, type Errand, errandNode } from '../../producer/jobs.ts';
import type { Pod } from '../stage-run.ts';
import { PUSH } from './advance.ts';
import { endBuild } from './end-build.ts';
import { type HeldJob, park, runChild, waitForChildren } from './park.ts';

const FINAL_CHECK: Errand = { stage: 'validate', name: 'final' };

/** The root of a flow. It wakes when every task has settled, has the tip checked, and ends the build. */
export async function runBuildJob(pod: Pod, held: HeldJob): Promise<void> {
  const { buildId, epoch } = buildDataSchema.parse(held.job.data);
  await waitForChildren(held);

  for (;;) {
    const build = await findBuild(pod.db, buildId);
    if (!build || !isActive(build.status) || build.epoch !== epoch) return;
    // Only if an operator removed a task's job, which the reconciler will see to.
    const tasksRemain = () => hasUnsettledTasks(pod.db, buildId);
    if (await tasksRemain()) await park(held, tasksRemain);

    const errand = await nextErrand(pod, build);
    if (errand) await runChild(held, (take) => errandNode(build, errand, `end${take}`));
    else await finish(pod, build);
  }
}

async function nextErrand({ db }: Pod, build: BuildRow): Promise<Errand | null> {
  if (build.unsynced) return PUSH;
  if (build.ledger === null) return BASELINE;
  const landedAny = (await countTasks(db, build.id)).completed > 0;
  return landedAny && (await findFinalVerdicts(db, build)) === null ? FINAL_CHECK : null;
}

function finish({ db }: Pod, { id, epoch }: BuildRow): Promise<void> {
  return withBuild(db, id, async (tx) => {
    if (!isActive(tx.build.status) || tx.build.epoch !== epoch) return;
    const red = redOnTip((await findFinalVerdicts(tx.db, tx.build)) ?? [], tx.build.ledger ?? []);
    await endBuild(tx, outcomeOf(await countTasks(tx.db, id), red));
  });
}
