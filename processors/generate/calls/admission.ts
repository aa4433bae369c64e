import { setTimeout as sleep } from 'node:timers/promises';
import type { Model } from '../../../adapters/model/model.ts';
import { messageOf, OverBudget, RetryLater } from '../../../core/base/errors.ts';
import { CALL_CHANNEL } from '../../../db/model/channel.ts';
import {
  RESERVATION_MS,
  releaseReservation,
  renewReservation,
  reserve,
} from '../../../db/model/reservations.ts';
import { takeRequestSlot } from '../../../db/model/throttles.ts';
import { claimWarming, endWarming, WARMING_MS } from '../../../db/model/warmth.ts';
import type { StageRun } from '../../base/stage-run.ts';
import { bidFor } from './budget.ts';
import { throttleOf } from './outage.ts';
import type { PlannedCall } from './topic.ts';

/** About 4,096 tokens. A shorter prefix is not cached on some models, and saves little on any. */
const MIN_CACHED_BYTES = 14_000;

/** A longer wait for a request's slot goes back to the queue, which frees the worker. */
const LONGEST_SLOT_WAIT_MS = 5000;

/** Nothing announces that a reservation has expired, and a notice can be lost. */
const LOOK_AGAIN_MS = 2000;

/** Leave to send one call. */
export interface Admission {
  /** The reply's limit, which a budget may have lowered. */
  maxOutputTokens: number;
  /** The response has begun. */
  onBegin(): void;
  /** The call's cost has replaced its reservation. */
  onStored(): void;
  /** The request is about to go out. */
  onSend(): void;
  /** Gives back what is still held. It does not throw. */
  end(): Promise<void>;
}

/** Waits for the cache, then for room in the budget, then for a slot under the rate limit. */
export async function admitCall(
  run: StageRun,
  model: Model,
  planned: PlannedCall,
  callId: string,
): Promise<Admission> {
  const { db } = run.pod;
  const quietly = (work: Promise<void>) =>
    work.catch((error) => run.log.warn(`A hold on a model call is left to expire: ${messageOf(error)}`));

  const warmth = await awaitCache(run, planned);
  let announced: Promise<void> | null = null;
  let renewal: NodeJS.Timeout | null = null;
  let state: 'unsent' | 'sent' | 'stored' = 'unsent';
  const admission: Admission = {
    maxOutputTokens: planned.request.maxOutputTokens,
    onSend() {
      state = 'sent';
    },
    onBegin() {
      if (warmth !== 'uncached') announced ??= quietly(endWarming(db, planned.conversation, true));
    },
    onStored() {
      state = 'stored';
    },
    async end() {
      if (renewal) clearInterval(renewal);
      // A call that was sent and could not be stored keeps its reservation, which will count as spent.
      if (renewal && state === 'unsent') await quietly(releaseReservation(db, run.build.id, callId));
      if (warmth === 'claimed') announced ??= quietly(endWarming(db, planned.conversation, false));
      await announced;
    },
  };

  try {
    if (run.build.config.budgetUsd !== undefined) {
      admission.maxOutputTokens = await awaitBudget(run, model, planned, callId);
      renewal = setInterval(() => quietly(renewReservation(db, callId)), RESERVATION_MS / 3);
    }
    await awaitSlot(run);
    return admission;
  } catch (error) {
    await admission.end();
    throw error;
  }
}

/** Requests that go out together each pay to write the shared prefix, so one goes first. */
async function awaitCache(run: StageRun, { conversation, turn, request }: PlannedCall) {
  if (turn > 1 || Buffer.byteLength(request.system.join('')) < MIN_CACHED_BYTES) return 'uncached';
  const deadline = performance.now() + WARMING_MS;
  return waitFor(run, async () => {
    const warmth = await claimWarming(run.pod.db, conversation);
    return warmth === 'warming' && performance.now() < deadline ? null : warmth;
  });
}

/** Returns the reply's limit. */
async function awaitBudget(
  run: StageRun,
  model: Model,
  planned: PlannedCall,
  callId: string,
): Promise<number> {
  const { request, subject, maxInputTokens, mayShrink } = planned;
  const bid = bidFor(model, request, maxInputTokens, mayShrink);
  let hasWaited = false;
  const decision = await waitFor(run, () =>
    run.record(async (tx) => {
      const decision = await reserve(tx, callId, bid);
      if (decision.type !== 'wait') return decision;
      const reason = 'The rest of the budget is reserved for calls in flight.';
      if (!hasWaited) tx.emit('model.waiting', 'task' in subject ? subject.task.taskId : null, { reason });
      hasWaited = true;
      return null;
    }),
  );
  if (decision.type === 'stop') {
    throw new OverBudget(decision.message, `Raise it with \`specmill resume ${run.build.id} --budget USD\`.`);
  }
  return decision.maxOutputTokens;
}

async function awaitSlot({ pod, build, signal }: StageRun): Promise<void> {
  const { requestsPerMinute } = build.config;
  if (requestsPerMinute === undefined) return;
  const pace = { gapMs: 60_000 / requestsPerMinute, withinMs: LONGEST_SLOT_WAIT_MS };
  const { taken, waitMs } = await takeRequestSlot(pod.db, throttleOf(build), pace);
  if (!taken) throw new RetryLater(`Keeping to ${requestsPerMinute} model requests a minute`, waitMs);
  await sleep(waitMs, null, { signal }).catch(() => signal.throwIfAborted());
}

/** Tries until the result is not null, and again whenever another call of the build makes way. */
async function waitFor<T>({ pod, build, signal }: StageRun, attempt: () => Promise<T | null>): Promise<T> {
  let result = await attempt();
  if (result !== null) return result;

  let alarm = new AbortController();
  const wake = () => alarm.abort();
  const stopListening = await pod.store.listen(CALL_CHANNEL, (buildId) => buildId === build.id && wake());
  signal.addEventListener('abort', wake);
  try {
    for (;;) {
      alarm = new AbortController();
      signal.throwIfAborted();
      result = await attempt();
      if (result !== null) return result;
      await sleep(LOOK_AGAIN_MS, null, { signal: alarm.signal }).catch(() => {});
    }
  } finally {
    signal.removeEventListener('abort', wake);
    await stopListening();
  }
}
