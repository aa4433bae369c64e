import { expect, test } from 'vitest';
import { foldWarnings } from '../../../core/review/warnings.ts';

test('a shared warning names every task that is to be reviewed', () => {
  const warnings = [...'abcdefghijk'].map((taskId) => ({ taskId, message: 'changed a.test.js.' }));
  expect(foldWarnings(warnings)).toEqual(['Tasks a, b, c, d, e, f, g, h, i, j and k changed a.test.js.']);
});
