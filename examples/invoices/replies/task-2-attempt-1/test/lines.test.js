import assert from 'node:assert/strict';
import { test } from 'node:test';
import { subtotal } from '../src/lines.js';
import { sample } from '../src/sample.js';

test('multiplies each line and adds them up', () => {
  assert.equal(subtotal(sample.lines), 1549);
});
