import { totals } from './invoice.js';
import { format } from './money.js';

export function receipt(invoice) {
  const { net, tax, gross } = totals(invoice);
  return [invoice.customer, `Net ${format(net)}`, `Tax ${format(tax)}`, `Total ${format(gross)}`].join('\n');
}
