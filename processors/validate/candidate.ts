import { redOnTip } from '../../core/builds/outcome.ts';
import { inBrief } from '../../core/checks/brief.ts';
import { knownChecks } from '../../core/checks/ledger.ts';
import { type FileEdit, mergeEdits } from '../../core/files/change.ts';
import { matchTestPaths } from '../../core/files/file-kinds.ts';
import { inputsOf } from '../../core/modification/modification.ts';
import { findModification } from '../../db/builds/modifications.ts';
import { warnOfTask } from '../../db/builds/warnings.ts';
import type { CandidateRow } from '../../db/schema/train.ts';
import { updateAttempt } from '../../db/tasks/attempts.ts';
import { findCandidate, updateCandidate } from '../../db/train/train.ts';
import { inspectAmendment, readRules } from '../base/guard-change.ts';
import type { AttemptJob } from '../base/stage-run.ts';
import { failAttempt } from '../conduct/state/attempts.ts';
import type { Checker } from './checker/checker.ts';
import type { CheckOutcome, CheckRequest } from './checker/request.ts';
import { compareWithParent } from './compare.ts';
import { outputsOf, readResult } from './modification.ts';
import { takePlace } from './site/place.ts';
import { reportRed } from './suspect.ts';

/** A lockfile that set-up rewrites differently every time is then checked as it is. */
const MAX_AMENDMENTS = 3;

/** Runs a candidate's checks and stores the verdicts. The train rules on them. */
export async function checkCandidate(checker: Checker, job: AttemptJob): Promise<void> {
  const { task, attempt } = job;
  const candidate = await findCandidate(job.pod.db, attempt);
  if (!candidate)
    throw new Error(`Attempt ${attempt.number} of Task ${task.taskId} has no candidate to check.`);
  const modification = await findModification(job.pod.db, job.build);
  const testPaths = candidate.paths.filter(matchTestPaths(job.build.config));
  const outcome: CheckOutcome = candidate.heldVerdicts
    ? { type: 'checked', verdicts: candidate.heldVerdicts }
    : await runChecks(checker, job, candidate, {
        ...inputsOf(modification),
        ...outputsOf(modification),
        testPaths,
      });
  if (outcome.type === 'amended') return amend(job, candidate, outcome.files);

  const { verdicts, facts } = await compareWithParent(checker, job, candidate, { ...outcome, testPaths });
  const storeResult =
    modification && redOnTip(verdicts, job.build.ledger).length === 0
      ? await readResult(job, modification, { ...outcome, commit: candidate.commit })
      : null;
  await job.conclude(async (tx) => {
    await storeResult?.(tx);
    await Promise.all([
      updateCandidate(tx.db, candidate.id, { verdicts, facts, heldVerdicts: null, checkedAt: new Date() }),
      updateAttempt(tx.db, attempt.id, { state: 'checked' }),
    ]);
    tx.emit('candidate.checked', task.taskId, {
      attempt: attempt.number,
      checks: inBrief(verdicts, tx.build.ledger),
    });
  });
}

async function runChecks(
  checker: Checker,
  job: AttemptJob,
  candidate: CandidateRow,
  request: Partial<CheckRequest>,
): Promise<CheckOutcome> {
  const { task, attempt } = job;
  const started = job.record(async (tx) => {
    await takePlace(tx, job);
    tx.defer(() => updateCandidate(tx.db, candidate.id, { checkStartedAt: new Date() }));
    tx.emit('candidate.checking', task.taskId, { attempt: attempt.number });
  });
  // With no place to wait for, the check need not wait for that record either.
  if (job.build.config.checkConcurrency === undefined) started.catch(() => {});
  else await started;

  const outcome = await checker.check(job, {
    ...request,
    purpose: 'candidate',
    commit: candidate.commit,
    parent: candidate.parent,
    paths: candidate.paths,
    ownChecks: task.definition.checks,
    projectChecks: candidate.projectChecks,
    knownChecks: knownChecks(job.build.ledger),
    // A second run could fail or write more, and its ignored output would pass checks that the commit fails.
    commands: candidate.amended ? [] : task.definition.commands,
    mayAmend: !candidate.amended || attempt.amendments < MAX_AMENDMENTS,
    onRed: (verdict) => reportRed(job, candidate, verdict),
  });
  await started;
  return outcome;
}

/** Sends the change back to write with what the commands wrote, at no cost in attempts. */
async function amend(job: AttemptJob, candidate: CandidateRow, amendment: FileEdit[]): Promise<void> {
  const { task, attempt } = job;
  const mirror = await job.mirrorWith(candidate.commit);
  const { failure, warnings } = await inspectAmendment(
    mirror,
    { base: candidate.commit, files: amendment },
    await readRules(job, mirror, candidate.commit),
    candidate.paths,
  );
  const files = mergeEdits([
    ...(await mirror.editsBetween(candidate.parent, candidate.commit)),
    ...amendment,
  ]);

  await job.conclude(async (tx) => {
    if (failure) {
      await failAttempt(tx, task, attempt, failure);
      return;
    }
    for (const deed of warnings) await warnOfTask(tx, task.taskId, deed);
    await updateCandidate(tx.db, candidate.id, { state: 'amended', checkedAt: new Date() });
    await updateAttempt(tx.db, attempt.id, {
      state: 'writing',
      round: attempt.round + 1,
      amendedChange: { base: candidate.parent, files },
      amendments: attempt.amendments + 1,
    });
    tx.emit('candidate.amended', task.taskId, {
      attempt: attempt.number,
      paths: amendment.map(({ path }) => path),
    });
  });
}
