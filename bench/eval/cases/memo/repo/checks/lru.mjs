import assert from 'node:assert/strict';
import { Lru } from '../src/lru.mjs';

const cache = new Lru(1);
cache.set('a', 1);
cache.set('b', 2);
assert.deepEqual([cache.get('a'), cache.get('b')], [undefined, 2]);
