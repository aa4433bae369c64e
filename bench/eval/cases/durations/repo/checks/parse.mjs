import assert from 'node:assert/strict';
import { parse } from '../src/parse.mjs';

assert.equal(parse('1h30m'), 5_400_000);
