import { randomInt } from 'node:crypto';
import { SHARED_PREFIX } from '../adapters/queue/queues.ts';
import { messageOf, Refusal, UserError } from '../core/base/errors.ts';
import { isActive } from '../core/builds/build.ts';
import { specIdOf } from '../core/plan/names.ts';
import type { Db, Store } from '../db/base/store.ts';
import { type BuildTx, withBuild } from '../db/builds/build-tx.ts';
import { findActiveOnBranch, findByIdempotencyKey, insertBuild, saveSpec } from '../db/builds/builds.ts';
import { touchFlow } from '../db/builds/flows.ts';
import { HOLD_UP, warn } from '../db/builds/warnings.ts';
import { openDeliveries } from '../db/delivery/deliveries.ts';
import type { BuildRow } from '../db/schema/builds.ts';
import { insertDependencies } from '../db/tasks/dependencies.ts';
import { insertTasks } from '../db/tasks/tasks.ts';
import { insertPack } from '../db/train/packs.ts';
import { addFlow } from './flow.ts';
import type { PreparedBuild } from './prepare.ts';
import { toTaskGraph } from './task-rows.ts';

export interface Submission {
  id?: string;
  kind?: BuildRow['kind'];
  queuePrefix: string;
  /** A second submission with the same key gives the first one's build. */
  idempotencyKey?: string | undefined;
  /** Stores what must be there before the build's first job runs. */
  storeAlso?: (db: Db) => Promise<void>;
}

/** Stores a build, then adds its flow, and returns its id. */
export async function submitBuild(
  store: Store,
  prepared: PreparedBuild,
  submission: Submission,
): Promise<string> {
  const { id = newBuildId(), idempotencyKey } = submission;
  const { plan, repo, branch, baseCommit, takenBy } = prepared;
  const nothingToDo = prepared.skips.size === plan.tasks.length;

  const build = await store.db.transaction(async (db) => {
    if (takenBy !== null && !nothingToDo) return null;
    const inserted = await insertBuild(db, {
      ...submission,
      id,
      specId: specIdOf(plan),
      specPath: prepared.spec.path,
      title: plan.title,
      repo,
      branch,
      baseCommit,
      headCommit: baseCommit,
      options: prepared.options,
      config: prepared.config,
      habits: prepared.habits,
      createdAt: new Date(),
      ...(nothingToDo && { status: 'completed', endedAt: new Date() }),
    });
    if (inserted) await submission.storeAlso?.(db);
    return inserted ? withBuild(db, id, (tx) => storePlan(tx, prepared)) : null;
  });

  if (build === null) {
    const first = idempotencyKey === undefined ? null : await findByIdempotencyKey(store.db, idempotencyKey);
    if (first !== null) return first;
    throw branchIsTaken(prepared, await findActiveOnBranch(store.db, repo, branch));
  }
  if (isActive(build.status)) {
    await addFlow(store, build).catch((error: unknown) => {
      throw new UserError(
        `Build ${id} is stored, but its jobs could not be added: ${messageOf(error)}\n` +
          `Once the queues answer, go on with \`specmill resume ${id}\`.`,
      );
    });
  }
  return id;
}

/** Ten characters that are safe in a job id, a URL and a shell, and never all digits. */
export function newBuildId(): string {
  const alphabet = '0123456789abcdefghjkmnpqrstvwxyz';
  return `b${Array.from({ length: 9 }, () => alphabet[randomInt(alphabet.length)]).join('')}`;
}

/** Where a build that this process waits for should run. Embedded, a `serve` that is running takes it. */
export function prefixFor(store: Store, buildId: string): string {
  return store.owner === 'serve' ? SHARED_PREFIX : ownPrefix(buildId);
}

/** The queues of one `run`, which pods never take from. */
export function ownPrefix(buildId: string): string {
  return `${SHARED_PREFIX}-run-${buildId}`;
}

export function branchIsBusy(branch: string, buildId: string): Refusal {
  return new Refusal(
    `Build ${buildId} has not ended and is using the branch ${branch}. Go on with it (\`specmill resume ${buildId}\`), ` +
      `stop it (\`specmill cancel ${buildId}\`), or choose another name with --branch.`,
    { option: 'branch' },
  );
}

async function storePlan(tx: BuildTx, prepared: PreparedBuild): Promise<BuildRow> {
  const buildId = tx.build.id;
  const { tasks, ...plan } = prepared.plan;
  const graph = toTaskGraph(buildId, tasks, prepared.skips);
  await saveSpec(tx.db, { buildId, spec: prepared.spec, plan });
  await insertDependencies(tx.db, graph.edges(await insertTasks(tx.db, graph.rows)));
  if (isActive(tx.build.status)) await openDeliveries(tx, prepared.pullTarget ?? null);
  if (prepared.snapshot) await insertPack(tx.db, { buildId, ...prepared.snapshot });

  tx.emit('build.queued', null, { tasks: tasks.length, ...prepared.project });
  // Pods may have a key that this machine lacks.
  if (prepared.signFault) await warn(tx, prepared.signFault, HOLD_UP);
  for (const message of prepared.warnings) await warn(tx, message);
  if (!isActive(tx.build.status)) tx.emit('build.ended', null, { status: tx.build.status, error: null });
  await touchFlow(tx.db, tx.build);
  return tx.build;
}

function branchIsTaken({ branch, takenBy, repo }: PreparedBuild, activeBuild: string | null): Refusal {
  if (activeBuild !== null) return branchIsBusy(branch, activeBuild);
  const cause =
    takenBy === null || takenBy === branch
      ? `The branch ${branch} already exists in ${repo}.`
      : `The branch ${branch} cannot exist beside the branch ${takenBy} in ${repo}.`;
  return new Refusal(
    `${cause} Choose another name with --branch, or add -c to \`specmill run\` to go on with the build that made it.`,
    { option: 'branch' },
  );
}
