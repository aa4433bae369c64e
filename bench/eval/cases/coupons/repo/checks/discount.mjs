import assert from 'node:assert/strict';
import { discount } from '../src/discount.mjs';

assert.equal(discount(1000, { percent: 10 }), 100);
