import { stripVTControlCharacters } from 'node:util';
import { toText } from '../../core/base/encoding.ts';
import { Refusal } from '../../core/base/errors.ts';
import { lineAt } from '../../core/base/text.ts';

export function decodeDocument(bytes: Uint8Array, path: string): string {
  const text = toText(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength));
  if (!text.includes('\0')) return text;
  const line = lineAt(text, text.indexOf('\0'));
  throw new Refusal(
    `${path}:${line}: There is a NUL byte here, so this is not a text file. Save it as UTF-8 text.`,
  );
}

/** One kind of line end and of space, and none of the invisible marks that editors and terminals leave. */
export function normaliseText(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r{1,2}\n|\r/g, '\n')
    .replace(/[\u00A0\u2000-\u200A\u2028\u2029\u202F\u3000]/g, ' ')
    .replace(/[\uFEFF\u200B\u2060]|[^\P{Cc}\t\n]/gu, '');
}

/** Takes off the fence that JSON copied from a chat comes in. Its lines keep their numbers. */
export function unfenceJson(text: string): string {
  const opener = /^\s*```(?:json[cl]?|ndjson)? *(?=\n\s*\{)/i.exec(text)?.[0];
  const inner = opener ? text.slice(opener.length).trimEnd() : '';
  return opener && inner.endsWith('\n```') ? opener.replace(/[^\n]/g, '') + inner.slice(0, -3) : text;
}
