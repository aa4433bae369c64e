import { DiskFull } from '../../../core/base/disk.ts';
import { BuildStop, RetryLater } from '../../../core/base/errors.ts';
import { backoffMs } from '../../../core/builds/retry-policy.ts';
import { LIVE_STATES } from '../../../core/builds/task-step.ts';
import { listProblems, type Review } from '../../../core/review/review.ts';
import { findConversation } from '../../../db/model/conversations.ts';
import { findWrittenAttempt, listNeighbours, type WrittenAttempt } from '../../../db/review/reviews.ts';
import { updateAttempt } from '../../../db/tasks/attempts.ts';
import { Overlay } from '../../base/overlay.ts';
import type { ErrandJob, StageRun } from '../../base/stage-run.ts';
import { openConversation } from '../calls/conversation.ts';
import { readPrompt } from '../prompts/read-prompt.ts';
import { hearReviewer } from './converse.ts';
import { describeBrief } from './prompt.ts';
import { REVIEW_TOOLS } from './tools.ts';

/** The diff's share of `maxContextTokens`. The rest is for the task, and for what the reviewer reads. */
const DIFF_SHARE = 0.3;

/** Has the model judge an attempt's change against its task, and stores what it said. The train rules on it. */
export async function reviewAttempt(job: ErrandJob): Promise<void> {
  const written = job.attemptId === undefined ? null : await findWrittenAttempt(job.pod.db, job.attemptId);
  if (written?.attempt.review?.type !== 'due' || !LIVE_STATES.includes(written.attempt.state)) return;
  const { task, attempt } = written;

  const review = await askForReview(job, written).catch((error: unknown) => {
    // A spent budget or a refused request stops the build if it meets an author. A review is done without.
    if (error instanceof BuildStop && !(error instanceof DiskFull)) return missed(error.problem);
    throw error;
  });
  await job.conclude(async (tx) => {
    await updateAttempt(tx.db, attempt.id, { review });
    tx.emit('attempt.reviewed', task.taskId, {
      attempt: attempt.number,
      review: review.type,
      problems: listProblems(review),
      reason: review.type === 'missed' ? review.reason : null,
    });
  });
}

async function askForReview(run: StageRun, { task, attempt, candidate }: WrittenAttempt): Promise<Review> {
  const { config, error } = run.build;
  if (error !== null) return missed('The build was stopping.');
  const mirror = await run.mirrorWith(candidate.commit);
  const name = `review ${attempt.id}`;
  const conversation = await openConversation(run, {
    name,
    subject: { task, attempt },
    purpose: 'review',
    model: typeof config.review === 'object' ? config.review.model : config.model,
    tools: REVIEW_TOOLS.map(({ definition }) => definition),
    async begin() {
      const brief = {
        task: task.definition,
        specPath: run.build.specPath,
        hint: task.hint,
        neighbours: await listNeighbours(run.pod.db, task),
        summary: attempt.summary,
        caveats: attempt.caveats,
        commit: candidate.commit,
        diff: await mirror.diff(candidate.parent, candidate.commit),
      };
      const prompt = describeBrief(brief, Math.floor(config.maxContextTokens * DIFF_SHARE));
      return { system: [readPrompt('review')], prompt };
    },
  });

  const desk = {
    overlay: new Overlay(mirror, candidate.commit),
    config,
    task: task.definition,
    inspect: async () => null,
    mayEditNothing: true,
  };
  try {
    const heard = await hearReviewer(conversation, desk);
    if (heard.type !== 'failure') return heard;
    const { message } = heard.failure;
    const faults = await countFaults(run, name);
    // With no fault of its own, it has outlasted another call's outage.
    if (heard.failure.class !== 'transient' || faults === 0) return missed(message);
    throw new RetryLater(message, backoffMs(faults, config.retry, Math.random()));
  } catch (wait) {
    // A finished change is waiting, so an outage gets no more tries than any other fault.
    if (wait instanceof RetryLater && (await countFaults(run, name)) > config.retry.maxRetries) {
      return missed(wait.message);
    }
    throw wait;
  }
}

async function countFaults({ pod, build }: StageRun, name: string): Promise<number> {
  const stored = await findConversation(pod.db, build.id, name);
  return stored?.calls.filter(({ reply, cutForBudget }) => !reply && !cutForBudget).length ?? 0;
}

function missed(reason: string): Review {
  return { type: 'missed', reason };
}
