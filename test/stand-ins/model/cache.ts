import { createHash } from 'node:crypto';
import { countTokens, promptBlocks, type RequestBody, serialize } from './request.ts';

const MIN_CACHEABLE_TOKENS = 4096;
const LOOKBACK_BLOCKS = 20;
const LIFETIME_MS = 5 * 60_000;

export interface InputUsage {
  input_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
}

/**
 * The documented prompt cache. An entry is written only at a breakpoint, for one model and one exact
 * prefix of at least 4,096 tokens. It can be read once its response has begun, from a breakpoint within
 * 20 blocks, and lives five minutes from its last use.
 */
export function createCache(now: () => number = Date.now) {
  /** In order of expiry. */
  const expiries = new Map<string, number>();

  return function lookUp(body: RequestBody): { usage: InputUsage; onResponseBegun(): void } {
    for (const [key, expiry] of expiries) {
      if (expiry > now()) break;
      expiries.delete(key);
    }
    const prefixes = listPrefixes(body);
    const written = prefixes.filter(({ marked, tokens }) => marked && tokens >= MIN_CACHEABLE_TOKENS);
    const hit = prefixes.findLast(
      ({ key }, index) =>
        expiries.has(key) && prefixes.slice(index, index + LOOKBACK_BLOCKS).some(({ marked }) => marked),
    );
    const read = hit?.tokens ?? 0;
    const cached = written.at(-1)?.tokens ?? 0;
    return {
      usage: {
        input_tokens: (prefixes.at(-1)?.tokens ?? 0) - cached,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: cached - read,
      },
      onResponseBegun() {
        for (const { key } of hit ? [hit, ...written] : written) {
          expiries.delete(key);
          expiries.set(key, now() + LIFETIME_MS);
        }
      },
    };
  };
}

function listPrefixes(body: RequestBody) {
  const hash = createHash('sha1').update(body.model);
  let tokens = 0;
  return promptBlocks(body).map((block) => {
    const json = serialize(block);
    tokens += countTokens(json);
    return { key: hash.update(json).copy().digest('base64'), tokens, marked: Boolean(block.cache_control) };
  });
}
