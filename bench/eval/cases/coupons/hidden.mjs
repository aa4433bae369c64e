import assert from 'node:assert/strict';
import { subtotal, total } from './src/cart.mjs';

const items = [{ cents: 333, quantity: 3 }];
assert.equal(subtotal(items), 999);
assert.equal(total(items), 999);
assert.equal(total(items, [{ cents: 50 }, { percent: 10 }]), 900);
assert.equal(total(items, [{ cents: 5000 }]), 0);
assert.equal(
  total(items, [
    { cents: 9, minimum: 999 },
    { cents: 500, minimum: 1000 },
  ]),
  990,
);
