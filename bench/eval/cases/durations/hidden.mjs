import assert from 'node:assert/strict';
import { format } from './src/format.mjs';
import { parse } from './src/parse.mjs';

assert.equal(parse(' 2d 5ms '), 172_800_005);
for (const bad of ['', '5', 'h', '1.5h', '-1s', '1h x']) assert.throws(() => parse(bad), RangeError);
assert.equal(format(0), '0ms');
assert.equal(format(86_400_001), '1d1ms');
for (const ms of [1, 999, 61_001, 123_456_789]) assert.equal(parse(format(ms)), ms);
