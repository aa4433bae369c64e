import { lineTotal } from './lines.js';
import { format } from './money.js';

export function toCsv({ lines }) {
  const rows = lines.map((line) => [quote(line.item), line.quantity, format(lineTotal(line))].join(','));
  return ['item,quantity,total', ...rows].join('\n');
}

function quote(text) {
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
