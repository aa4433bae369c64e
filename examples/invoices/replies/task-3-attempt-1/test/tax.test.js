import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tax } from '../src/tax.js';

test('rounds to the nearest cent', () => {
  assert.equal(tax(199, 'NL'), 42);
  assert.equal(tax(101, 'DE'), 19);
});

test('refuses an unknown region', () => {
  assert.throws(() => tax(100, 'XX'), /No tax rate/);
});
