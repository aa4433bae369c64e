import type { Failure } from '../../../core/base/failure.ts';
import { formatCost } from '../../../core/base/text.ts';
import { type Reply, textMessage, textOf, type UserBlock } from '../../../core/model/messages.ts';
import { unusableReply } from '../../../core/model/reply.ts';
import { termsOf } from '../../../core/model/request.ts';
import { Thread } from '../../../core/model/thread.ts';
import { estimateTokens } from '../../../core/model/tokens.ts';
import type { Call } from '../../../db/model/calls.ts';
import {
  findConversation,
  reopenConversation,
  type StoredConversation,
  startConversation,
  switchModel,
} from '../../../db/model/conversations.ts';
import type { StageRun } from '../../base/stage-run.ts';
import { callModel } from './call.ts';
import type { Topic } from './topic.ts';

/** As a share of `maxContextTokens`. */
const LARGEST_PROMPT = 0.6;

export type Answer = { type: 'reply'; reply: Reply } | { type: 'failure'; failure: Failure };

export interface Conversation {
  /** The first message to send. */
  readonly opening: UserBlock[];
  /** Every call so far, by this worker and earlier ones. */
  readonly calls: readonly Call[];
  /** Takes the next turn: from the store if it was taken before, and else from the model. */
  send(message: UserBlock[]): Promise<Answer>;
}

export async function openConversation(run: StageRun, topic: Topic): Promise<Conversation> {
  const { config } = run.build;
  const stored = await findOrStart(run, topic);
  const calls: Call[] = stored.calls;
  const storedCalls = calls.length;
  const terms = {
    ...termsOf(config, topic.model, retriesOf(topic)),
    tools: topic.tools,
    system: stored.system,
  };
  const thread = new Thread();
  let turn = 0;

  async function send(message: UserBlock[]): Promise<Answer> {
    turn++;
    let call = calls.find((made) => made.turn === turn && made.reply);
    // The stored message wins, so that the history stays the same even if a tool's wording has changed.
    const content = call?.sent.length ? call.sent : message;
    const draft = thread.draft(terms, content);
    const request = thread.fit(draft, config.maxContextTokens) ?? (call && draft);
    if (!request) return { type: 'failure', failure: tooLong(turn, config.maxContextTokens) };

    while (!call?.reply) {
      const overspent = checkTaskBudget(topic, config.taskBudgetUsd, calls.slice(storedCalls));
      if (overspent) return { type: 'failure', failure: overspent };
      const made = await callModel(run, {
        conversation: stored,
        subject: topic.subject,
        purpose: topic.purpose,
        turn,
        request,
        sent: turn === 1 ? [] : content,
        maxInputTokens: thread.bound(request),
        mayShrink: !calls.some((made) => made.turn === turn && made.cutForBudget),
        timeLeftMs: config.attemptTimeoutSeconds * 1000 - timeSpentMs(calls),
      });
      if (made.call) calls.push(made.call);
      if (made.failure) return { type: 'failure', failure: made.failure };
      call = made.call;
    }

    thread.hear(request, call.reply, call);
    return { type: 'reply', reply: call.reply };
  }
  return { opening: stored.opening, calls, send };
}

async function findOrStart({ pod, build }: StageRun, topic: Topic): Promise<StoredConversation> {
  const { name, model, subject } = topic;
  const found = await findConversation(pod.db, build.id, name);
  if (found && found.model !== model) await switchModel(pod.db, found.id, model);
  if (found && !isOutgrown(found, build.config.maxContextTokens)) return found;

  const { system, prompt } = await topic.begin();
  const attemptId = 'attempt' in subject ? subject.attempt.id : null;
  const opening = textMessage(prompt);
  const start = { buildId: build.id, name, attemptId, model, system, opening };
  return found ? reopenConversation(pod.db, found, start) : startConversation(pod.db, start);
}

/** Its prompt was made for a larger context than the model turned out to have, and has had no reply. */
function isOutgrown({ system, opening, calls }: StoredConversation, maxContextTokens: number): boolean {
  if (calls.length === 0 || calls.some(({ reply }) => reply)) return false;
  return estimateTokens([...system, textOf(opening)].join('')) > maxContextTokens * LARGEST_PROMPT;
}

/** Only the work on a task itself gets more effort for a retry. */
function retriesOf({ subject, purpose }: Topic): number {
  return 'attempt' in subject && purpose === undefined ? subject.attempt.number - 1 : 0;
}

/** The task's row holds what it had spent when this run began. A change that is finished is still reviewed. */
function checkTaskBudget(
  { subject, purpose }: Topic,
  limitUsd: number | null,
  since: readonly Call[],
): Failure | null {
  if (limitUsd === null || purpose !== undefined || !('task' in subject)) return null;
  const { costUsd, forgivenUsd } = subject.task;
  const spentUsd = since.reduce((sum, call) => sum + (call.costUsd ?? 0), (costUsd ?? 0) - forgivenUsd);
  if (spentUsd < limitUsd) return null;
  const message = `It has spent ${formatCost(spentUsd)}, and taskBudgetUsd is ${formatCost(limitUsd)}.`;
  return { class: 'stuck', cause: 'task-budget', message, detail: '' };
}

/** Waiting, for whatever reason, does not count, and nor does a reply that the budget cut. */
function timeSpentMs(calls: readonly Call[]): number {
  const counted = calls.filter(({ metOutage, cutForBudget }) => !metOutage && !cutForBudget);
  return counted.reduce((sum, { durationMs }) => sum + durationMs, 0);
}

function tooLong(turn: number, maxTokens: number): Failure {
  if (turn > 1) return unusableReply(`The conversation outgrew maxContextTokens (${maxTokens}).`);
  const message = `The task does not fit in maxContextTokens (${maxTokens}). Raise it, or split the task.`;
  return { class: 'stuck', cause: 'length', message, detail: '' };
}
