import { expect, test } from 'vitest';
import { retryAfterMs } from '../../../adapters/http/retry-after.ts';

test('Retry-After is seconds or a date to come', () => {
  expect(['7', '0', '1.5'].map(retryAfterMs)).toEqual([7000, 0, 1500]);
  expect(retryAfterMs(new Date(Date.now() + 3_600_000).toUTCString())).toBeGreaterThan(3_000_000);
  for (const none of [null, '', 'soon', '1.2.3', new Date(0).toUTCString()])
    expect(retryAfterMs(none)).toBeNull();
});
