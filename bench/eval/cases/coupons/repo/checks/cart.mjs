import assert from 'node:assert/strict';
import { total } from '../src/cart.mjs';

assert.equal(total([{ cents: 500, quantity: 2 }], [{ cents: 50 }]), 950);
