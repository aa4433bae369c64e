import { createRequire } from 'node:module';
import { Refusal } from '../../core/base/errors.ts';
import type { Usage } from '../../core/builds/build.ts';
import { CONFIG_FILE, type Config } from '../../core/config/config.ts';
import type { Provider } from '../../core/config/providers.ts';
import { readSettings } from '../../core/config/settings.ts';
import { costAt, NO_USAGE, promptTokens } from '../../core/model/cost.ts';

interface Pricing extends Pick<Config, 'provider' | 'prices'> {
  /** Of the Chat Completions server, which may tell whose prices hold. */
  address: string | null;
}

/** The price library's names for those whose list a provider charges by, in the order to try them. */
const SELLERS: Record<Provider, string[]> = {
  anthropic: ['anthropic'],
  bedrock: ['aws'],
  vertex: ['google', 'anthropic'],
  foundry: ['azure', 'anthropic'],
  openai: ['openai', 'anthropic'],
};

/** In US dollars, from the config's prices or else the price library's. Null if neither knows the model. */
export function priceUsage(
  model: string,
  usage: Usage,
  { provider, prices, address }: Pricing,
): number | null {
  const override = Object.hasOwn(prices, model) ? prices[model] : undefined;
  if (override) return costAt(override, usage);

  // Its list is a megabyte, which a build's first call need not wait for.
  const { calcPrice, findProvider }: typeof import('@pydantic/genai-prices') = createRequire(import.meta.url)(
    '@pydantic/genai-prices',
  );
  const tokens = {
    // The library counts cached tokens as part of the input. The API counts them apart.
    input_tokens: promptTokens(usage),
    cache_read_tokens: usage.cacheReadTokens,
    cache_write_tokens: usage.cacheWriteTokens,
    output_tokens: usage.outputTokens,
  };
  const host = provider === 'openai' && address ? findProvider({ providerApiUrl: address }) : undefined;
  for (const providerId of host ? [host.id] : SELLERS[provider]) {
    const price = calcPrice(tokens, model, { providerId });
    if (price) return price.total_price;
  }
  return null;
}

/** A call that writes all it may, and reads its whole prompt at the dearest rate. */
export function priceWorstCase(
  model: string,
  { inputTokens, outputTokens }: { inputTokens: number; outputTokens: number },
  pricing: Pricing,
): number | null {
  let worstUsd = 0;
  for (const rate of ['inputTokens', 'cacheWriteTokens', 'cacheReadTokens']) {
    const costUsd = priceUsage(model, { ...NO_USAGE, outputTokens, [rate]: inputTokens }, pricing);
    if (costUsd === null) return null;
    worstUsd = Math.max(worstUsd, costUsd);
  }
  return worstUsd;
}

/** Throws a Refusal if there is a budget and a model's price is unknown. */
export function refuseUnpricedBudget(
  config: Config,
  models = [config.model, config.escalationModel ?? config.model],
): void {
  if (config.budgetUsd === undefined) return;
  const pricing = { ...config, address: readSettings(process.env).model.openai.baseUrl };
  for (const model of models) {
    if (priceUsage(model, NO_USAGE, pricing) === null) throw new Refusal(describeUnpriced(model));
  }
}

export function describeUnpriced(model: string, consequence = 'A budget cannot be kept'): string {
  return (
    `${consequence}, because the price of ${model} is unknown. Give it in ${CONFIG_FILE}, ` +
    `in US dollars per million tokens: "prices": {${JSON.stringify(model)}: {"input": 5, "output": 25}}.`
  );
}
