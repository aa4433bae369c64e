import assert from 'node:assert/strict';
import { write } from '../src/write.mjs';

assert.equal(write([['a', 'b,c']]), 'a,"b,c"\r\n');
