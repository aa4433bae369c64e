// The one place where a user's bytes become text. Plans, configs and edited files may be in any of these encodings.
import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';

type Encoding = 'UTF-8' | 'UTF-16LE' | 'UTF-16BE' | 'Windows-1252';

interface Codec {
  decode(bytes: Buffer): string;
  /** Null if the encoding lacks one of the characters. */
  encode(text: string): Buffer | null;
}

/** A file's text, less any byte-order mark, with the way back to the same bytes. */
export interface Decoded extends Pick<Codec, 'encode'> {
  text: string;
  encoding: Encoding;
}

const MARK = '\uFEFF';
/** In a UTF-8 file, a stray byte stands as the private character at this code point plus its value. */
const STRAY_BASE = 0xf700;
const STRAY = /([\uf780-\uf7ff])/;
const SEQUENCE_OR_BYTE =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Node 20 and 22 read Windows-1252 as Latin-1, and no Node writes it. Few files need this, so it loads late. */
const singleByte = (): typeof import('@exodus/bytes/single-byte.js') =>
  createRequire(import.meta.url)('@exodus/bytes/single-byte.js');

const CODECS: Record<Encoding, Codec> = {
  'UTF-8': { decode: (bytes) => bytes.toString(), encode: (text) => Buffer.from(text) },
  'UTF-16LE': {
    decode: (bytes) => bytes.toString('utf16le'),
    encode: (text) => Buffer.from(text, 'utf16le'),
  },
  'UTF-16BE': {
    decode: (bytes) =>
      Buffer.copyBytesFrom(bytes, 0, bytes.length & ~1)
        .swap16()
        .toString('utf16le'),
    encode: (text) => Buffer.from(text, 'utf16le').swap16(),
  },
  // Every byte has a character here, so a file in any other legacy encoding keeps its bytes too.
  'Windows-1252': {
    decode: (bytes) => singleByte().windows1252toString(bytes),
    encode(text) {
      try {
        return Buffer.from(singleByte().windows1252fromString(text));
      } catch {
        return null;
      }
    },
  },
};

/** No library gives stray bytes back, and an edit must not change them. */
const DAMAGED_UTF8: Codec = {
  decode: (bytes) =>
    bytes.toString('latin1').replace(SEQUENCE_OR_BYTE, (match) => {
      const sequence = Buffer.from(match, 'latin1');
      if (isUtf8(sequence) && !STRAY.test(sequence.toString())) return sequence.toString();
      return String.fromCharCode(...[...sequence].map((byte) => STRAY_BASE + byte));
    }),
  encode: (text) =>
    Buffer.concat(
      text
        .split(STRAY)
        .map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) - STRAY_BASE) : Buffer.from(part))),
    ),
};

/** For a file that is known to be text, and is only read. */
export function toText(bytes: Buffer): string {
  return CODECS[encodingOf(bytes)].decode(bytes).replace(/^\uFEFF/, '');
}

/** For a file that may be written back. Null for a binary file. */
export function decodeText(bytes: Buffer): Decoded | null {
  const isWide = markedUtf16(bytes) !== null;
  if (isWide ? bytes.length % 2 === 1 : bytes.subarray(0, 8000).includes(0)) return null;
  const encoding = encodingOf(bytes);
  const { decode, encode } = encoding === 'UTF-8' && !isUtf8(bytes) ? DAMAGED_UTF8 : CODECS[encoding];
  const whole = decode(bytes);
  if (whole.slice(0, 8000).includes('\0')) return null;
  const mark = whole.startsWith(MARK) ? MARK : '';
  const ending = whole.includes('\r') && !whole.includes('\n') ? '\r' : '\n';
  return {
    text: whole.slice(mark.length).replaceAll(ending, '\n'),
    encoding,
    encode: (text) => encode(mark + text.replaceAll('\n', ending)),
  };
}

/** A file's text with LF line endings; null for a binary file. */
export function readText(bytes: Buffer): string | null {
  return decodeText(bytes)?.text.replaceAll('\r\n', '\n') ?? null;
}

function encodingOf(bytes: Buffer): Encoding {
  const wide = markedUtf16(bytes) ?? unmarkedUtf16(bytes.subarray(0, 512));
  if (wide || isUtf8(bytes)) return wide ?? 'UTF-8';
  const text = bytes.toString();
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  const isMostlySound = count(/[^\p{ASCII}\uFFFD]/gu) >= count(/\uFFFD/g);
  return isMostlySound || text.startsWith(MARK) ? 'UTF-8' : 'Windows-1252';
}

function markedUtf16([first, second]: Buffer): Encoding | null {
  if (first === 0xff && second === 0xfe) return 'UTF-16LE';
  return first === 0xfe && second === 0xff ? 'UTF-16BE' : null;
}

function unmarkedUtf16(head: Buffer): Encoding | null {
  if (!head.includes(0)) return null;
  const zeros = (parity: number) => head.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.max(even, odd) <= Math.max(head.length / 8, 4 * Math.min(even, odd))) return null;
  return odd > even ? 'UTF-16LE' : 'UTF-16BE';
}
