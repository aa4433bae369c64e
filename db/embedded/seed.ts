// A database's files as one: a line of JSON with their names and sizes, then their bytes, all gzipped.
// PGlite's own dump is of a running database, which must then recover, and it unpacks several times slower.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';

/** A folder has no size. */
type Entry = [name: string, size: number | null];

export function packFolder(folder: string): Buffer {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const contents = names
    .map((name) => join(folder, name))
    .map((path) => (statSync(path).isFile() ? readFileSync(path) : null));
  const entries = names.map((name, index): Entry => [name, contents[index]?.length ?? null]);
  const files = contents.filter((content) => content !== null);
  return gzipSync(Buffer.concat([Buffer.from(`${JSON.stringify(entries)}\n`), ...files]));
}

export function unpackFolder(packed: Buffer, folder: string): void {
  // A gzip ends with its full size. With room for more than that, nothing is copied.
  const bytes = gunzipSync(packed, { chunkSize: packed.readUInt32LE(packed.length - 4) + 1 });
  let offset = bytes.indexOf('\n') + 1;
  const entries: Entry[] = JSON.parse(bytes.toString('utf8', 0, offset));
  mkdirSync(folder, { mode: 0o700 });
  for (const [name, size] of entries) {
    if (size === null) mkdirSync(join(folder, name));
    else writeFileSync(join(folder, name), bytes.subarray(offset, offset + size));
    offset += size ?? 0;
  }
}
