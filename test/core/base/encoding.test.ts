import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText, toText } from '../../../core/base/encoding.ts';

const TEXT = '# Café “menu” – 5 €\n';
const wide = (text: string) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8 with a mark', Buffer.from(`\uFEFF${TEXT}`)],
  ['UTF-16LE', wide(`\uFEFF${TEXT}`)],
  ['UTF-16BE', wide(`\uFEFF${TEXT}`).swap16()],
  ['UTF-16LE with no mark', wide(TEXT)],
  ['UTF-16BE with no mark', wide(TEXT).swap16()],
  ['Windows-1252', Buffer.from('# Caf\xe9 \x93menu\x94 \x96 5 \x80\n', 'latin1')],
])('%s reads like UTF-8', (_name, bytes) => {
  expect(toText(bytes)).toBe(TEXT);
});

test('a stray byte spoils only itself, and a chance sequence does not make a file UTF-8', () => {
  expect(toText(Buffer.concat([Buffer.from(TEXT), Buffer.of(0xff)]))).toBe(`${TEXT}\uFFFD`);
  const french = '«\xa0été\xa0»';
  expect(toText(Buffer.from(french, 'latin1'))).toBe(french);
});

test('whatever is taken for text is written back as the same bytes', () => {
  const pieces = ['\uFEFF', '日', '\uf780', '\uFFFD', '\r', '\n'].map((text) => [...Buffer.from(text)]);
  const piece = fc.oneof(
    fc.constantFrom([0xff, 0xfe], [0xfe, 0xff], ...pieces),
    fc.array(fc.nat(255), { maxLength: 3 }),
  );
  const property = fc.property(fc.array(piece), (parts) => {
    const bytes = Buffer.from(parts.flat());
    const file = decodeText(bytes);
    fc.pre(file !== null);
    expect(file.encode(file.text)).toEqual(bytes);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
