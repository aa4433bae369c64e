import assert from 'node:assert/strict';
import { read } from '../src/read.mjs';

assert.deepEqual(read('a,b\nc,d\n'), [
  ['a', 'b'],
  ['c', 'd'],
]);
