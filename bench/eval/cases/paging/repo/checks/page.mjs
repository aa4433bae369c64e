import assert from 'node:assert/strict';
import { page } from '../src/page.mjs';

assert.deepEqual(page([1, 2, 3], 1, 2), { items: [1, 2], number: 1, pages: 2 });
