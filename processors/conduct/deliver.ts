import { awaitsSquash } from '../../core/build.ts';
import type { Outcome } from '../../core/outcome.ts';
import { listRedOnTip } from '../../db/build-checks.ts';
import { withBuild } from '../../db/build-tx.ts';
import { findDelivery } from '../../db/deliveries.ts';
import type { BuildRow } from '../../db/schema/builds.ts';
import { endsInOthersWork } from '../../db/squash.ts';
import type { Db } from '../../db/store.ts';
import { warn } from '../../db/warnings.ts';
import type { Errand } from '../../producer/jobs.ts';

const SQUASH: Errand = { stage: 'write', name: 'squash' };
const DELIVER: Errand = { stage: 'write', name: 'deliver' };

/** What remains to be done between the final check and the end of a build. */
export async function nextDelivery(db: Db, build: BuildRow, outcome: Outcome): Promise<Errand | null> {
  if (awaitsSquash(build)) {
    if (outcome.status === 'completed' || !(await breaksWithOthersWork(db, build))) return SQUASH;
    await withBuild(db, build.id, (tx) =>
      warn(
        tx,
        `The build's work fails its checks together with what others pushed to ${build.branch}, so it was not added. Mend the branch, then resume.`,
      ),
    );
  }
  if (!build.options.pr || build.pushedCommit === null) return null;
  const pullRequest = await findDelivery(db, build.id, 'github');
  return pullRequest && pullRequest.awaitedEpoch !== build.epoch ? DELIVER : null;
}

async function breaksWithOthersWork(db: Db, build: BuildRow): Promise<boolean> {
  if (!(await endsInOthersWork(db, build.id))) return false;
  return (await listRedOnTip(db, build)).length > 0;
}
