import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeLack } from '../../../adapters/model/access.ts';
import { type Model, openModel } from '../../../adapters/model/model.ts';
import { describeUnpriced } from '../../../adapters/model/prices.ts';
import { awakeNow, limitTime } from '../../../core/base/deadline.ts';
import { BuildStop, messageOf, NotFound } from '../../../core/base/errors.ts';
import type { Failure } from '../../../core/base/failure.ts';
import { warnOfCutPrompt } from '../../../core/model/adapt.ts';
import type { CallResult } from '../../../core/model/call.ts';
import { promptTokens } from '../../../core/model/cost.ts';
import { unusableReply } from '../../../core/model/reply.ts';
import { findBuild } from '../../../db/builds/builds.ts';
import { warn } from '../../../db/builds/warnings.ts';
import { type Call, type Payer, storeCall } from '../../../db/model/calls.ts';
import { endOutage } from '../../../db/model/conversations.ts';
import type { StageRun } from '../../base/stage-run.ts';
import { adaptBuild } from './adapt.ts';
import { admitCall } from './admission.ts';
import { isCutForBudget } from './budget.ts';
import { meetOutage, obeyPause } from './outage.ts';
import { relayText } from './text.ts';
import type { PlannedCall, Topic } from './topic.ts';

const STORE_RETRY_MS = 500;
/** After this, a reply is given up if its job was called off, or if a database that answers refuses it. */
const MIN_HOLD_MS = 60_000;
const CUT_FOR_BUDGET = 'The reply was cut at a limit that was lowered for the budget.';

/** A call with neither a reply nor a failure is to be made again. */
type MadeCall = { call: Call; failure: null } | { call: Call | null; failure: Failure };

/** One call, from waiting for leave to send it to storing what came of it. */
export async function callModel(run: StageRun, planned: PlannedCall): Promise<MadeCall> {
  const { conversation, request, timeLeftMs } = planned;
  const { config } = run.build;
  const lack = describeLack(run.pod.settings.model, config.provider);
  if (lack) throw new BuildStop(`A generate worker cannot call the model: ${lack}`);
  const model = openModel(run.pod.settings.model, config);
  if (timeLeftMs <= 0) return { call: null, failure: timedOut(config.attemptTimeoutSeconds) };

  const id = randomUUID();
  const payer = payerOf(run, planned);
  const caller = { buildId: payer.buildId, taskId: nameOf(planned.subject), attempt: payer.attempt };
  const admission = await admitCall(run, model, planned, id);
  const text = relayText(run, caller);
  const time = limitTime(timeLeftMs, run.signal);
  try {
    const outlasted = await obeyPause(run, conversation);
    if (outlasted) return { call: null, failure: outlasted };
    await run.confirmLease();

    admission.onSend();
    const startedAt = awakeNow();
    const { maxOutputTokens } = admission;
    const result = await model.stream(
      { ...request, maxOutputTokens },
      {
        caller: { ...caller, purpose: planned.purpose },
        signal: time.signal,
        onBegin: admission.onBegin,
        onText: text.add,
      },
    );
    // The last of the text goes out while the call is stored.
    void text.end();
    const decision = result.type === 'fault' ? result.decision : null;
    const isCut = result.type === 'reply' && isCutForBudget(result.reply, request, maxOutputTokens);
    const facts = {
      id,
      durationMs: Math.ceil(awakeNow() - startedAt),
      metOutage: decision?.type === 'outage',
      cutForBudget: isCut,
    };
    const call = await keepCall(run, payer, {
      ...facts,
      ...describeCall(model, planned, result),
      ...(isCut && { sent: [], reply: null, error: CUT_FOR_BUDGET }),
    });
    admission.onStored();

    run.signal.throwIfAborted();
    if (result.type === 'fault') await adaptBuild(run, request, result.fault);
    if (decision?.type === 'stop') throw new BuildStop(decision.problem, decision.remedy);
    if (decision?.type === 'outage') return { call, failure: await meetOutage(run, conversation, decision) };
    if (decision) return { call, failure: decision.failure };
    if (!call.reply && !isCut) return { call, failure: timedOut(config.attemptTimeoutSeconds) };
    if (call.costUsd === null && planned.turn === 1) {
      await run.record((tx) => warn(tx, describeUnpriced(request.model, 'The cost is not counted')));
    }
    const cutPrompt = config.provider === 'openai' && warnOfCutPrompt(request, result.usage);
    if (cutPrompt) await run.record((tx) => warn(tx, cutPrompt));
    await endOutage(run.pod.db, conversation);
    return { call, failure: null };
  } finally {
    time.end();
    await Promise.all([admission.end(), text.end()]);
  }
}

function describeCall(model: Model, planned: PlannedCall, result: CallResult) {
  const { usage } = result;
  const isFree = result.type !== 'reply' && promptTokens(usage) + usage.outputTokens === 0;
  const outcome =
    result.type === 'reply'
      ? { sent: planned.sent, reply: result.reply, error: null }
      : {
          sent: [],
          reply: null,
          error: result.type === 'fault' ? result.fault.message : 'It was cut short.',
        };
  return {
    conversationId: planned.conversation.id,
    turn: planned.turn,
    ...outcome,
    ...usage,
    costUsd: isFree ? 0 : model.price(planned.request.model, usage),
  };
}

/** A reply has been paid for, so it is kept in memory for as long as the database is away. */
async function keepCall({ pod, log, signal }: StageRun, payer: Payer, call: Call): Promise<Call> {
  let refusedMs = 0;
  for (let heldMs = 0; ; heldMs += STORE_RETRY_MS) {
    try {
      return await storeCall(pod.db, payer, call);
    } catch (error) {
      if (error instanceof NotFound || pod.store.lost.aborted) throw error;
      const answers = await findBuild(pod.db, payer.buildId).then(Boolean, () => false);
      refusedMs = answers ? refusedMs + STORE_RETRY_MS : 0;
      if ((signal.aborted ? heldMs : refusedMs) >= MIN_HOLD_MS) throw error;
      if (heldMs === 0) log.warn(`A model call is not stored yet: ${messageOf(error)}`);
      await sleep(STORE_RETRY_MS);
    }
  }
}

function payerOf({ build, witness }: StageRun, { subject, request }: PlannedCall): Payer {
  const whose =
    'task' in subject ? { task: subject.task, attempt: subject.attempt.number } : { task: null, attempt: 1 };
  return { buildId: build.id, model: request.model, witness, ...whose };
}

function nameOf(subject: Topic['subject']): string {
  return 'task' in subject ? subject.task.taskId : subject.question;
}

function timedOut(seconds: number): Failure {
  return unusableReply(`The model had not finished after ${seconds} s (attemptTimeoutSeconds).`);
}
