import type { Mirror } from '../../adapters/git/base/mirror.ts';
import type { Failure } from '../../core/base/failure.ts';
import { isReviewed, policyOf } from '../../core/builds/policy.ts';
import { isBehindAll } from '../../core/builds/train.ts';
import type { Change, Conflict } from '../../core/files/change.ts';
import { isLockfile } from '../../core/files/file-kinds.ts';
import { hasRoom } from '../../core/speculation/window.ts';
import type { BuildTx } from '../../db/builds/build-tx.ts';
import { getBuild } from '../../db/builds/builds.ts';
import { findModification } from '../../db/builds/modifications.ts';
import { warnOfTask } from '../../db/builds/warnings.ts';
import { updateAttempt } from '../../db/tasks/attempts.ts';
import { haveLanded, listOpenNeeds } from '../../db/tasks/speculation.ts';
import { phaseGoesOn, updateTask } from '../../db/tasks/tasks.ts';
import { insertPack } from '../../db/train/packs.ts';
import { insertCandidate, readTrain, type TrainCandidate } from '../../db/train/train.ts';
import { findDoubts } from '../base/find-doubts.ts';
import { inspectChange, readRules } from '../base/guard-change.ts';
import { inspectModified } from '../base/inspect-modification.ts';
import type { AttemptJob } from '../base/stage-run.ts';
import { decide } from '../conduct/state/advance.ts';
import { failAttempt } from '../conduct/state/attempts.ts';
import { writeCommit } from './commit.ts';
import { findMarkers, withMerge } from './sync.ts';

const OUTDATED: Failure = {
  class: 'conflict',
  cause: 'merge',
  message: 'The code in which nothing needed changing has been changed since.',
  detail: '',
};

/** Another pod put a candidate on the train, or took one off, while this one was being written. */
class TailMoved extends Error {}

/** Commits an attempt's change on the tail of the train. */
export async function writeCandidate(job: AttemptJob): Promise<void> {
  const { build, task, attempt } = job;
  const { change } = attempt;
  if (!change) throw new Error(`Attempt ${attempt.number} of Task ${task.taskId} has no change to write.`);
  const mirror = await job.mirrorWith(change.base);

  const rules = await readRules(job, mirror, change.base);
  const { failure: refusal, warnings } = await inspectChange(mirror, change, rules);
  const modification = await findModification(job.pod.db, build);
  const failure =
    refusal ??
    (await findMarkers(mirror, task.definition, change)) ??
    (modification &&
      (await inspectModified(mirror, { task, change, summary: attempt.summary }, modification)));
  if (failure) {
    const note = failure.cause === 'no-change' ? '' : "None of this attempt's edits were kept.";
    const detail = [failure.detail, note].filter(Boolean).join('\n\n');
    return reject(job, mirror, change, { ...failure, detail });
  }

  const stored = await withMerge(mirror, task.definition, await mirror.clean(change));
  for (;;) {
    try {
      return await joinTrain(job, stored, warnings);
    } catch (error) {
      if (!(error instanceof TailMoved)) throw error;
    }
  }
}

async function joinTrain(job: AttemptJob, change: Change, warnings: string[]): Promise<void> {
  const { pod, task, attempt } = job;
  const [build, candidates, needs] = await Promise.all([
    getBuild(pod.db, job.build.id),
    readTrain(pod.db, job.build.id),
    listOpenNeeds(pod.db, task),
  ]);
  const { tail, line } = decide(build, candidates);
  if (!isBehindAll(needs, line)) return hold(job);
  // What made the task needless has to land before it does.
  const left = attempt.ahead.filter((id) => !line.some((other) => other.attempt.id === id));
  if (attempt.outcome === 'no_change' && left.length > 0 && !(await haveLanded(pod.db, left)))
    return job.conclude(async (tx) => void (await failAttempt(tx, task, attempt, OUTDATED)));
  const mirror = await job.mirrorWith(tail, attempt.amendedChange?.base ?? tail);

  // What commands wrote can be written again, so it is given up rather than allowed to conflict.
  const withAmendment =
    attempt.amendedChange && (await mirror.rebase(await mirror.clean(attempt.amendedChange), tail));
  const amended = withAmendment?.conflicts.length === 0;
  const merged = amended ? withAmendment : await rebase(mirror, change, tail);
  if (merged.conflicts.length > 0) {
    const paths = merged.conflicts.map(({ path }) => path);
    const other = line.findLast((candidate) => candidate.paths.some((path) => paths.includes(path)));
    const withTip = other ? [] : (await rebase(mirror, change, build.headCommit)).conflicts;
    const waitFor = other ?? (withTip.length === 0 ? line.at(-1) : undefined);
    if (waitFor) return waitForCandidate(job, waitFor, paths);
    const contended = [...new Set([...task.paths, ...paths])];
    await job.record((tx) => updateTask(tx.db, task.key, { paths: contended }));
    return reject(job, mirror, change, conflictFailure(withTip.length > 0 ? withTip : merged.conflicts));
  }

  const { commit, tree, paths, pack, diff } = await writeCommit(job, mirror, merged.change);
  const isCode = task.definition.kind === 'code' && !task.definition.merge;
  // The model's word that nothing needs changing is the review's to judge.
  const doubts =
    isCode && attempt.outcome !== 'no_change'
      ? await findDoubts(mirror, merged.change, { task: task.definition, config: build.config })
      : [];
  const asksReview = isCode && attempt.review === null && isReviewed(build, task);
  await job.conclude(async (tx) => {
    const now = decide(tx.build, await readTrain(tx.db, build.id));
    if (now.tail !== tail) throw new TailMoved();
    const projectChecks = await runsProjectChecks(tx, job, now.line);
    await Promise.all([
      pack && insertPack(tx.db, { buildId: build.id, commit, parent: tail, pack }),
      insertCandidate(tx.db, {
        buildId: build.id,
        attemptId: attempt.id,
        round: attempt.round,
        commit,
        parent: tail,
        tree,
        paths,
        amended,
        projectChecks,
      }),
      updateAttempt(tx.db, attempt.id, {
        state: hasRoom(now.line, tx.build.config.checkConcurrency) ? 'checking' : 'queued',
        diff,
        doubts,
        ...(asksReview && { review: { type: 'due' } }),
      }),
    ]);
    for (const deed of warnings) await warnOfTask(tx, task.taskId, deed);
    tx.emit('candidate.joined', task.taskId, { attempt: attempt.number, commit, ahead: now.line.length });
  });
}

/** Under `checkAt: "phase"`, they run on the candidate that closes its phase. */
async function runsProjectChecks(
  tx: BuildTx,
  { task }: AttemptJob,
  ahead: readonly TrainCandidate[],
): Promise<boolean> {
  const { checkAt } = tx.build.config;
  if (checkAt === 'task' || !policyOf(tx.build, task).mayDeferChecks || task.definition.kind === 'check')
    return true;
  return (
    checkAt === 'phase' &&
    !(await phaseGoesOn(
      tx.db,
      task,
      ahead.map((candidate) => candidate.task.key),
    ))
  );
}

/** A lockfile that conflicts is left out, and set-up makes it anew. */
async function rebase(mirror: Mirror, change: Change, onto: string) {
  const merged = await mirror.rebase(change, onto);
  return { ...merged, conflicts: merged.conflicts.filter(({ path }) => !isLockfile(path)) };
}

/** The change is kept until its dependencies are on the train again. */
function hold(job: AttemptJob): Promise<void> {
  const { task, attempt } = job;
  return job.conclude(async (tx) => {
    await updateAttempt(tx.db, attempt.id, { state: 'held' });
    tx.emit('attempt.held', task.taskId, { attempt: attempt.number });
  });
}

function waitForCandidate(job: AttemptJob, other: TrainCandidate, paths: string[]): Promise<void> {
  const { task, attempt } = job;
  return job.conclude(async (tx) => {
    await updateAttempt(tx.db, attempt.id, { state: 'conflicted', conflictsWith: other.id });
    tx.emit('attempt.conflicted', task.taskId, { attempt: attempt.number, with: other.task.taskId, paths });
  });
}

/** A change that broke the rules is shown but not carried into the next attempt. */
async function reject(job: AttemptJob, mirror: Mirror, change: Change, failure: Failure): Promise<void> {
  const { task, attempt } = job;
  // Git itself refuses some of the paths that a change can be rejected for.
  const diff = await writeCommit(job, mirror, change).then(
    (written) => written.diff,
    () => null,
  );
  await job.conclude(async (tx) => {
    await updateAttempt(tx.db, attempt.id, { diff, change: failure.class === 'conflict' ? change : null });
    await failAttempt(tx, task, attempt, failure);
  });
}

function conflictFailure(conflicts: readonly Conflict[]): Failure {
  return {
    class: 'conflict',
    cause: 'merge',
    message: `The change conflicts with work that has landed since, in ${conflicts.map(({ path }) => path).join(', ')}.`,
    detail: conflicts.map(({ path, text }) => `${path}:\n${text}`).join('\n\n'),
  };
}
