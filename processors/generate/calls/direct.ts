import { setTimeout as sleep } from 'node:timers/promises';
import { describeLack } from '../../../adapters/model/access.ts';
import { openModel } from '../../../adapters/model/model.ts';
import { refuseUnpricedBudget } from '../../../adapters/model/prices.ts';
import { abortAfter } from '../../../core/base/deadline.ts';
import { Refusal, UserError } from '../../../core/base/errors.ts';
import { backoffMs } from '../../../core/builds/retry-policy.ts';
import type { Config } from '../../../core/config/config.ts';
import type { Settings } from '../../../core/config/settings.ts';
import { adaptTo } from '../../../core/model/adapt.ts';
import { decideBudget } from '../../../core/model/budget.ts';
import { addSpend, type Spend, sumSpend } from '../../../core/model/cost.ts';
import type { ModelRequest, UserBlock } from '../../../core/model/messages.ts';
import { termsOf } from '../../../core/model/request.ts';
import { Thread } from '../../../core/model/thread.ts';
import { bidFor, isCutForBudget } from './budget.ts';
import type { Answer } from './conversation.ts';

export interface DirectTopic extends Pick<ModelRequest, 'system' | 'tools'> {
  /** Sent as X-Specmill-Task. */
  name: string;
  onWarning?: ((warning: string) => void) | undefined;
  /** Hears the total after each call, so that it is known even if the conversation fails. */
  onSpend?: ((spend: Spend) => void) | undefined;
}

/**
 * A conversation for a command that has no build: nothing is stored. Someone is waiting, so an outage gets
 * no more retries than a transient failure does. What would stop a build throws a UserError.
 */
export function openDirectConversation(settings: Settings['model'], given: Config, topic: DirectTopic) {
  const lack = describeLack(settings, given.provider);
  if (lack) throw new Refusal(`This needs the model, and ${lack}`);
  refuseUnpricedBudget(given);

  const model = openModel(settings, given);
  const { retry, budgetUsd, attemptTimeoutSeconds } = given;
  const caller = { buildId: 'none', taskId: topic.name, attempt: 1 };
  const signal = abortAfter(attemptTimeoutSeconds * 1000);
  const thread = new Thread();
  let config = given;
  let spend = sumSpend([]);

  function fitRequest(content: UserBlock[]): ModelRequest {
    const terms = { ...termsOf(config, config.model), tools: topic.tools, system: topic.system };
    const request = thread.fit(thread.draft(terms, content), config.maxContextTokens);
    if (request) return request;
    throw new Refusal(
      `The question does not fit in maxContextTokens (${config.maxContextTokens}). Raise it.`,
    );
  }

  function allowedTokens(request: ModelRequest, mayShrink: boolean): number {
    if (budgetUsd === undefined) return request.maxOutputTokens;
    const purse = { budgetUsd, spentUsd: spend.costUsd ?? 0, heldUsd: 0, lostUsd: 0, sharers: 1 };
    const decision = decideBudget(purse, bidFor(model, request, thread.bound(request), mayShrink));
    if (decision.type === 'stop') throw new UserError(`${decision.message} Raise --budget.`);
    return decision.type === 'reserve' ? decision.maxOutputTokens : request.maxOutputTokens;
  }

  async function send(content: UserBlock[]): Promise<Answer> {
    for (let tries = 0, mayShrink = true; ; ) {
      const request = fitRequest(content);
      const maxOutputTokens = allowedTokens(request, mayShrink);
      const result = await model.stream({ ...request, maxOutputTokens }, { caller, signal });
      spend = addSpend(spend, { ...result.usage, costUsd: model.price(request.model, result.usage) });
      topic.onSpend?.(spend);
      if (result.type === 'aborted') {
        throw new UserError(`The model had not answered after ${attemptTimeoutSeconds} s.`);
      }
      if (result.type === 'reply') {
        mayShrink = false;
        if (isCutForBudget(result.reply, request, maxOutputTokens)) continue;
        thread.hear(request, result.reply, result.usage);
        return result;
      }

      const { fault, decision } = result;
      const adaptation = adaptTo(fault, request, config);
      if (adaptation) {
        config = { ...config, ...adaptation.change };
        topic.onWarning?.(adaptation.warning);
        continue;
      }
      if (decision.type === 'stop') throw new UserError(`${decision.problem} ${decision.remedy}`);
      tries++;
      const delayMs = fault.retryAfterMs ?? backoffMs(tries, retry, Math.random());
      const givesUp = tries > retry.maxRetries || delayMs > retry.maxDelaySeconds * 1000;
      if (decision.type === 'failure' && (givesUp || decision.failure.class !== 'transient')) return decision;
      if (decision.type === 'outage' && givesUp) throw new UserError(`${decision.reason}. Try again later.`);
      await sleep(delayMs);
    }
  }
  return { send, spent: (): Spend => spend };
}
