import assert from 'node:assert/strict';
import { test } from 'node:test';
import { receipt } from '../src/receipt.js';
import { sample } from '../src/sample.js';

test('prints the totals under the customer', () => {
  assert.equal(receipt(sample), 'Example Ltd\nNet 15.49\nTax 3.25\nTotal 18.74');
});
