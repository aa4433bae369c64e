import assert from 'node:assert/strict';
import { test } from 'node:test';
import { totals } from '../src/invoice.js';
import { sample } from '../src/sample.js';

test('adds tax to the subtotal', () => {
  assert.deepEqual(totals(sample), { net: 1549, tax: 325, gross: 1874 });
});
