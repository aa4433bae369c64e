import { expect, test } from 'vitest';
import { createCache } from './cache.ts';
import { type RequestBody, signThinking } from './request.ts';
import { findViolation } from './rules.ts';

const text = (text: string, marked = false) => ({
  type: 'text',
  text,
  ...(marked && { cache_control: { type: 'ephemeral' } }),
});
const user = (...content: object[]) => ({ role: 'user', content });
const assistant = (...content: object[]) => ({ role: 'assistant', content });
const body = (...messages: object[]) =>
  ({ model: 'm', max_tokens: 10, stream: true, messages }) as RequestBody;
const hi = user(text('Hi'));
const call = { type: 'tool_use', id: 'a', name: 'search', input: {} };
const result = { type: 'tool_result', tool_use_id: 'a', content: 'Found' };
const thinking = { type: 'thinking', thinking: 'Hm', signature: signThinking(body(hi), 'Hm') };

test('a well-formed conversation is accepted', () => {
  expect(findViolation(JSON.stringify(body(hi, assistant(thinking, call), user(result))))).toBeNull();
});

test.each([
  [/no tool_result/, body(hi, assistant(call), hi)],
  [/no tool_result/, body(hi, assistant(call), user(text('First'), result))],
  [/no tool_use/, body(user(result))],
  [/non-whitespace/, body(user(text(' ')))],
  [/end with a user/, body(hi, assistant(text('So')))],
  [/At most 4/, body(user(...Array(5).fill(text('x', true))))],
  [/surrogate/, body(user(text('\ud83d')))],
  [/temperature/, { ...body(hi), temperature: 0 }],
  [/Invalid signature/, body(user(text('Changed')), assistant(thinking, call), user(result))],
])('it rejects with %s', (message, request) => {
  expect(findViolation(JSON.stringify(request))).toMatch(message);
});

test('a cache entry needs 4,096 tokens, a begun response, a near breakpoint, the model and five minutes', () => {
  let now = 0;
  const lookUp = createCache(() => now);
  const read = (request: RequestBody) => lookUp(request).usage.cache_read_input_tokens;
  const long = 'x'.repeat(20_000);
  const first = body(user(text(long, true)));
  const followedBy = (blocks: number) =>
    body(user(text(long), ...Array(blocks - 1).fill(text('y')), text('z', true)));

  expect(lookUp(body(user(text('x'.repeat(16_000), true)))).usage.cache_creation_input_tokens).toBe(0);
  const { usage, onResponseBegun } = lookUp(first);
  expect(read(first)).toBe(0);
  onResponseBegun();
  expect(read(followedBy(19))).toBe(usage.cache_creation_input_tokens);
  expect(read(followedBy(19))).toBeGreaterThan(5000);
  expect(read(followedBy(20))).toBe(0);
  expect(read({ ...first, model: 'other' })).toBe(0);
  now = 300_000;
  expect(read(first)).toBe(0);
});
