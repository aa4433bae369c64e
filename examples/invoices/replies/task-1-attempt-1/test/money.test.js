import assert from 'node:assert/strict';
import { test } from 'node:test';
import { format, sum } from '../src/money.js';

test('adds and formats cents', () => {
  assert.equal(sum([]), 0);
  assert.equal(format(sum([1350, 199])), '15.49');
});
