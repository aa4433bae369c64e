import { subtotal } from './lines.js';
import { tax } from './tax.js';

export function totals({ lines, region }) {
  const net = subtotal(lines);
  const due = tax(net, region);
  return { net, tax: due, gross: net + due };
}
