import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sample } from '../src/sample.js';

test('the sample is priced in whole cents', () => {
  assert.ok(sample.lines.every((line) => Number.isInteger(line.unitCents)));
});
