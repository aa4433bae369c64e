import { landedChecks } from '../../core/judge.ts';
import { knownChecks, openLedger } from '../../core/ledger.ts';
import type { Check } from '../../core/plan.ts';
import { headAndTail } from '../../core/text.ts';
import { inBrief, type Verdict } from '../../core/verdict.ts';
import { saveBuildCheck } from '../../db/build-checks.ts';
import { findModification } from '../../db/modifications.ts';
import { countTasks, listTasks } from '../../db/tasks.ts';
import { warn } from '../../db/warnings.ts';
import type { StageJob } from '../stage-run.ts';
import type { Checker } from './checker.ts';
import { inputsOf, refuseRed, refuseUnparsed } from './modification.ts';
import { takePlace } from './place.ts';

const EXCUSED_OUTPUT_BYTES = 1500;

/** Finds out which of the project's checks pass before any task has landed. */
export async function checkBaseline(checker: Checker, job: StageJob): Promise<void> {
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
export async function checkTip(checker: Checker, job: StageJob): Promise<void> {
  const { build } = job;
  const checks = landedChecks(await listTasks(job.pod.db, build.id, ['completed']));
  const verdicts = await checkHead(checker, job, 'final', checks);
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
    knownChecks: knownChecks(job.build.ledger),
    commands: [],
    mayAmend: false,
  });
  if (outcome.type === 'amended') throw new Error('A commit on the branch cannot be amended.');
  return outcome.verdicts;
}

function excuse({ command, reason, output }: Verdict): string {
  return (
    `\`${command}\` ${reason} on the base commit, so it is excused until it first passes. ` +
    'If it passes for you, it may need a server or a variable: see "network" and "env" under "sandbox" in specmill.config.json.\n' +
    headAndTail(output.trim(), EXCUSED_OUTPUT_BYTES)
  ).trimEnd();
}
