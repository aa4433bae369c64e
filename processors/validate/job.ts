import type { FileEdit } from '../../core/change.ts';
import { RetryLater } from '../../core/errors.ts';
import { openLedger } from '../../core/ledger.ts';
import { refusePath } from '../../core/path-rules.ts';
import type { Check } from '../../core/plan.ts';
import type { Settings } from '../../core/settings.ts';
import { headAndTail } from '../../core/text.ts';
import type { Verdict } from '../../core/verdict.ts';
import { updateAttempt } from '../../db/attempts.ts';
import { saveBuildCheck } from '../../db/build-checks.ts';
import type { BuildTx } from '../../db/build-tx.ts';
import { takeCheckPlace } from '../../db/leases.ts';
import { findModification } from '../../db/modifications.ts';
import type { CandidateRow } from '../../db/schema/train.ts';
import { countTasks, listTasks } from '../../db/tasks.ts';
import { findCandidate, updateCandidate } from '../../db/train.ts';
import { warn } from '../../db/warnings.ts';
import { failAttempt } from '../conduct/attempts.ts';
import type { AttemptJob, Pool, StageJob } from '../stage-run.ts';
import { type Checker, openChecker } from './checker.ts';
import { inputsOf, outputsOf, readResult, refuseRed, refuseUnparsed } from './modification.ts';

/** A lockfile that set-up rewrites differently every time is then checked as it is. */
const MAX_AMENDMENTS = 3;
const PLACE_BUSY_MS = 100;
const EXCUSED_OUTPUT_BYTES = 1500;

export function openValidatePool({ home, env }: Settings, requireSandbox: boolean): Pool {
  const checker = openChecker({ home, env, requireSandbox });
  return {
    attempt: (job) => checkCandidate(checker, job),
    errands: { baseline: (job) => checkBaseline(checker, job), final: (job) => checkTip(checker, job) },
    close: () => checker.close(),
  };
}

/** Runs a candidate's checks and stores the verdicts. The train rules on them. */
async function checkCandidate(checker: Checker, job: AttemptJob): Promise<void> {
  const { task, attempt } = job;
  const candidate = await findCandidate(job.pod.db, attempt);
  if (!candidate)
    throw new Error(`Attempt ${attempt.number} of Task ${task.taskId} has no candidate to check.`);
  const started = job.record(async (tx) => {
    await takePlace(tx, job);
    await updateCandidate(tx.db, candidate.id, { checkStartedAt: new Date() });
    tx.emit('candidate.checking', task.taskId, { attempt: attempt.number });
  });
  // With no place to wait for, the check need not wait for that record either.
  if (job.build.config.checkConcurrency === undefined) started.catch(() => {});
  else await started;

  const modification = await findModification(job.pod.db, job.build);
  const outcome = await checker.check(job, {
    ...inputsOf(modification),
    ...outputsOf(modification),
    purpose: 'candidate',
    commit: candidate.commit,
    parent: candidate.parent,
    ownChecks: task.definition.checks,
    projectChecks: candidate.projectChecks,
    knownChecks: knownChecks(job),
    commands: candidate.amended ? [] : task.definition.commands,
    mayAmend: !candidate.amended || attempt.amendments < MAX_AMENDMENTS,
  });
  await started;
  if (outcome.type === 'amended') return amend(job, candidate, outcome.files);

  const { verdicts } = outcome;
  const storeResult =
    modification && verdicts.every(({ passed }) => passed)
      ? await readResult(job, modification, { ...outcome, commit: candidate.commit })
      : null;
  await job.conclude(async (tx) => {
    await storeResult?.(tx);
    await updateCandidate(tx.db, candidate.id, { verdicts, checkedAt: new Date() });
    await updateAttempt(tx.db, attempt.id, { state: 'checked' });
    tx.emit('candidate.checked', task.taskId, { attempt: attempt.number, checks: inBrief(verdicts) });
  });
}

/** Sends the change back to write with what the commands wrote, at no cost in attempts. */
async function amend(job: AttemptJob, candidate: CandidateRow, amendment: FileEdit[]): Promise<void> {
  const { build, task, attempt } = job;
  // A lockfile follows its manifest even out of allowedPaths, but nothing may touch what is protected.
  const rules = { ...build.config, allowedPaths: undefined };
  const refusal = amendment.map(({ path }) => refusePath(path, rules)).find(Boolean);
  const mirror = await job.mirrorWith(candidate.commit);
  const edits = [...(await mirror.editsBetween(candidate.parent, candidate.commit)), ...amendment];
  const files = [...new Map(edits.map((edit) => [edit.path, edit])).values()];

  await job.conclude(async (tx) => {
    if (refusal) {
      const message = `A command of the task wrote a file that it may not. ${refusal}`;
      await failAttempt(tx, task, attempt, { class: 'fatal', cause: 'path', message, detail: '' });
      return;
    }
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

/** Finds out which of the project's checks pass before any task has landed. */
async function checkBaseline(checker: Checker, job: StageJob): Promise<void> {
  const { build } = job;
  if (build.ledger !== null) return;
  const modification = await findModification(job.pod.db, build);
  if (await refuseUnparsed(job, modification)) return;
  const verdicts = await checkHead(checker, job, 'baseline', []);
  if (await refuseRed(job, modification, verdicts)) return;
  const { running } = await countTasks(job.pod.db, build.id);
  await job.conclude(async (tx) => {
    await saveBuildCheck(tx.db, {
      buildId: build.id,
      purpose: 'baseline',
      commit: build.headCommit,
      verdicts,
    });
    tx.update({ ledger: openLedger(verdicts) });
    tx.emit('build.baseline', null, { checks: inBrief(verdicts) });
    for (const verdict of verdicts.filter(({ passed }) => !passed)) await warn(tx, excuse(verdict));
  });
  void checker.warm(job, Math.min(running, build.config.checkConcurrency ?? running));
}

/** Runs every distinct check of the build on the branch's tip. */
async function checkTip(checker: Checker, job: StageJob): Promise<void> {
  const { build } = job;
  const checks = (await listTasks(job.pod.db, build.id, ['completed'])).flatMap(
    ({ definition }) => definition.checks,
  );
  const distinct = [...new Map(checks.map((check) => [JSON.stringify(check), check])).values()];
  const verdicts = await checkHead(checker, job, 'final', distinct);
  await job.conclude(async (tx) => {
    await saveBuildCheck(tx.db, { buildId: build.id, purpose: 'final', commit: build.headCommit, verdicts });
    tx.emit('build.checked', null, { commit: build.headCommit, checks: inBrief(verdicts) });
  });
}

async function checkHead(
  checker: Checker,
  job: StageJob,
  purpose: 'baseline' | 'final',
  ownChecks: Check[],
): Promise<Verdict[]> {
  await job.record((tx) => takePlace(tx, job));
  const outcome = await checker.check(job, {
    ...inputsOf(await findModification(job.pod.db, job.build)),
    purpose,
    commit: job.build.headCommit,
    parent: null,
    ownChecks,
    projectChecks: true,
    knownChecks: knownChecks(job),
    commands: [],
    mayAmend: false,
  });
  if (outcome.type === 'amended') throw new Error('A commit on the branch cannot be amended.');
  return outcome.verdicts;
}

async function takePlace(tx: BuildTx, { token }: StageJob): Promise<void> {
  const places = tx.build.config.checkConcurrency;
  if (places === undefined || (await takeCheckPlace(tx.db, tx.build.id, token, places))) return;
  throw new RetryLater('', PLACE_BUSY_MS);
}

function knownChecks({ build }: StageJob): string[] {
  return build.ledger?.map(({ command }) => command) ?? [];
}

function inBrief(verdicts: readonly Verdict[]) {
  return verdicts.map(({ command, passed }) => ({ command, passed }));
}

function excuse({ command, reason, output }: Verdict): string {
  return (
    `\`${command}\` ${reason} on the base commit, so it is excused until it first passes. ` +
    'If it passes for you, it may need a server or a variable: see "network" and "env" under "sandbox" in specmill.config.json.\n' +
    headAndTail(output.trim(), EXCUSED_OUTPUT_BYTES)
  ).trimEnd();
}
