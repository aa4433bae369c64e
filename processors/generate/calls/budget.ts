import type { Model } from '../../../adapters/model/model.ts';
import { describeUnpriced } from '../../../adapters/model/prices.ts';
import { BuildStop } from '../../../core/base/errors.ts';
import type { Bid } from '../../../core/model/budget.ts';
import type { ModelRequest, Reply } from '../../../core/model/messages.ts';

export function bidFor(model: Model, request: ModelRequest, inputTokens: number, mayShrink: boolean): Bid {
  const worstCaseUsd = (maxOutputTokens: number) => {
    const usd = model.priceWorstCase({ model: request.model, maxOutputTokens }, inputTokens);
    if (usd === null) throw new BuildStop(describeUnpriced(request.model));
    return usd;
  };
  return { maxOutputTokens: request.maxOutputTokens, mayShrink, worstCaseUsd };
}

export function isCutForBudget(reply: Reply, request: ModelRequest, allowedTokens: number): boolean {
  return reply.stopReason === 'max_tokens' && allowedTokens < request.maxOutputTokens;
}
