import assert from 'node:assert/strict';
import { links } from '../src/links.mjs';

assert.equal(links('https://shop.test/', { number: 1, pages: 2 }).next, 'https://shop.test/?page=2');
