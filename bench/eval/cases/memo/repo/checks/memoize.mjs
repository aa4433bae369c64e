import assert from 'node:assert/strict';
import { memoize } from '../src/memoize.mjs';

assert.equal(await memoize(async (n) => n * 2, 5)(4), 8);
