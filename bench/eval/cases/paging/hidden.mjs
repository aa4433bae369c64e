import assert from 'node:assert/strict';
import { links } from './src/links.mjs';
import { page } from './src/page.mjs';

assert.deepEqual(page([], 4, 10), { items: [], number: 1, pages: 1 });
assert.deepEqual(page([1, 2, 3], 9, 2), { items: [3], number: 2, pages: 2 });
assert.deepEqual(page([1, 2, 3, 4], 0, 2), { items: [1, 2], number: 1, pages: 2 });
assert.deepEqual(links('https://shop.test/a?page=2&q=x#top', page([1, 2, 3], 2, 2)), {
  previous: 'https://shop.test/a?page=1&q=x#top',
  next: null,
});
