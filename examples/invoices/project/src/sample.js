export const sample = {
  customer: 'Example Ltd',
  region: 'NL',
  lines: [
    { item: 'Notebook', quantity: 3, unitCents: 450 },
    { item: 'Pen, blue', quantity: 1, unitCents: 199 },
  ],
};
