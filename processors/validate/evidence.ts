import { DiskFull } from '../../core/base/disk.ts';
import { BuildStop } from '../../core/base/errors.ts';
import { assessmentOf } from '../../core/builds/build.ts';
import type { Verdict } from '../../core/checks/verdict.ts';
import {
  CHECKED,
  type Landed,
  listOwnChecks,
  listTestChecks,
  weighEvidence,
} from '../../core/review/evidence.ts';
import { warn } from '../../db/builds/warnings.ts';
import { withRosters } from '../../db/review/evidence.ts';
import { findWrittenAttempt, type WrittenAttempt } from '../../db/review/reviews.ts';
import { updateTask } from '../../db/tasks/tasks.ts';
import { updateCandidate } from '../../db/train/train.ts';
import type { ErrandJob } from '../base/stage-run.ts';
import { checkAsItIs } from './branch.ts';
import type { Checker } from './checker/checker.ts';
import { takePlace } from './site/place.ts';

/** Runs a landed task's checks and tests without its change, and stores what that proves. */
export async function collectEvidence(checker: Checker, job: ErrandJob): Promise<void> {
  const { pod, build, attemptId } = job;
  const written = attemptId === undefined ? null : await findWrittenAttempt(pod.db, attemptId);
  if (!written?.candidate.awaitsEvidence) return;
  const { task, candidate } = written;
  if (build.config.checkConcurrency !== undefined) await job.record((tx) => takePlace(tx, job));

  const landed: Landed = {
    runs: await withRosters(pod.db, build.id, candidate.verdicts ?? []),
    paths: candidate.paths,
    testPaths: candidate.facts?.testPaths ?? [],
  };
  // The task has landed, so only a full disk, which says nothing of its tests, is worth stopping the build for.
  const without = await runWithout(checker, job, written, landed).catch((error: unknown) => {
    if (error instanceof BuildStop && !(error instanceof DiskFull)) return error;
    throw error;
  });
  const evidence =
    without instanceof BuildStop
      ? CHECKED
      : weighEvidence(landed, await withRosters(pod.db, build.id, without), written.attempt.diff ?? '');

  await job.conclude(async (tx) => {
    if (without instanceof BuildStop) {
      await warn(
        tx,
        `Task ${task.taskId} counts as checked, since its tests could not be run without it. ${without.problem}`,
      );
    }
    await updateCandidate(tx.db, candidate.id, { awaitsEvidence: false });
    await updateTask(tx.db, task.key, evidence);
    tx.emit('evidence.found', task.taskId, { ...assessmentOf(task), ...evidence });
  });
}

async function runWithout(
  checker: Checker,
  job: ErrandJob,
  { task, candidate }: WrittenAttempt,
  landed: Landed,
): Promise<Verdict[]> {
  const mirror = await job.mirrorWith(candidate.commit);
  const edits = await mirror.editsBetween(candidate.parent, candidate.commit);
  const files = edits.filter(({ path }) => landed.testPaths.includes(path));
  const { commit } = await mirror.commit(
    { base: candidate.parent, files },
    { message: 'Tests only', date: new Date(0) },
  );
  const own = listOwnChecks(landed);
  return checkAsItIs(checker, job, {
    purpose: 'evidence',
    commit,
    ownChecks: task.definition.checks.filter(({ command }) => own.includes(command)),
    projectChecks: listTestChecks(landed),
    testPaths: [...landed.testPaths],
  });
}
