import { sum } from './money.js';

export function lineTotal({ quantity, unitCents }) {
  return quantity * unitCents;
}

export function subtotal(lines) {
  return sum(lines.map(lineTotal));
}
