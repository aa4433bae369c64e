import assert from 'node:assert/strict';
import { Lru } from './src/lru.mjs';
import { memoize } from './src/memoize.mjs';

const cache = new Lru(2);
cache.set('a', undefined);
cache.set('b', 0);
cache.get('a');
cache.has('b');
cache.set('c', 1);
assert.deepEqual([cache.has('a'), cache.has('b')], [true, false]);

let loads = 0;
const flaky = memoize(async () => (++loads === 1 ? Promise.reject(new Error('down')) : loads), 2);
await assert.rejects(flaky('x'));
assert.deepEqual(await Promise.all([flaky('x'), flaky('x')]), [2, 2]);
