import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toCsv } from '../src/csv.js';
import { sample } from '../src/sample.js';

test('quotes an item with a comma', () => {
  assert.equal(toCsv(sample), 'item,quantity,total\nNotebook,3,13.50\n"Pen, blue",1,1.99');
});
