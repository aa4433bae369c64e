// PGlite's `query` has Postgres parse and plan a statement each time, which costs more than running it.
import { type PGlite, parse, protocol, type QueryOptions, types } from '@electric-sql/pglite';
import { LRUCache } from 'lru-cache';
import type { RunStatement, Statement } from './link.ts';

/** Of SQL, which stands in for the memory that the plans take. */
const KEPT_CHARACTERS = 200_000;
/** A longer statement inserts many rows, and seldom the same number again. */
const LONGEST_KEPT = 10_000;

const asText = (value: string) => value;
/** Drizzle reads these itself: times, intervals, and arrays of them and of numerics. */
const TEXT_TYPES = [
  types.TIMESTAMP,
  types.TIMESTAMPTZ,
  types.INTERVAL,
  types.DATE,
  1115,
  1182,
  1185,
  1187,
  1231,
];
// PGlite's own handling of bytea makes a string for each byte.
const serializers = { [types.BYTEA]: (value: Uint8Array) => `\\x${Buffer.from(value).toString('hex')}` };
const parsers = {
  ...Object.fromEntries(TEXT_TYPES.map((type) => [type, asText])),
  [types.BYTEA]: (value: string) => Buffer.from(value.slice(2), 'hex'),
  [types.INT8]: (value: string) => Number(value),
};
const OPTIONS: Record<Statement['shape'], QueryOptions> = {
  arrays: { rowMode: 'array', parsers, serializers },
  objects: { parsers, serializers },
  pg: { parsers: { [types.INT8]: asText } },
};

const { serialize } = protocol;

interface Prepared {
  name: string;
  /** The types of its parameters and of its columns. */
  description: Awaited<ReturnType<PGlite['execProtocolStream']>>;
}

/** Runs statements, and keeps the recent ones prepared. The caller keeps them out of others' transactions. */
export function prepareStatements(pglite: PGlite): RunStatement {
  // One message at a time, since none may follow one that found the disk full.
  const send = (message: Uint8Array) => pglite.execProtocolStream(message, { syncToFs: false });
  const dropped: string[] = [];
  const kept = new LRUCache<string, Prepared>({
    maxSize: KEPT_CHARACTERS,
    maxEntrySize: LONGEST_KEPT,
    sizeCalculation: (_, text) => text.length || 1,
    dispose: ({ name }) => dropped.push(name),
  });
  let count = 0;

  async function prepare(text: string): Promise<Prepared> {
    for (const name of dropped.splice(0)) await send(serialize.close({ type: 'S', name }));
    const name = text.length > LONGEST_KEPT ? '' : `s${++count}`;
    await send(serialize.parse({ name, text }));
    const prepared = { name, description: await send(serialize.describe({ type: 'S', name })) };
    kept.set(text, prepared);
    return prepared;
  }

  async function run({ text, params, shape }: Statement) {
    const options = OPTIONS[shape];
    const { name, description } = kept.get(text) ?? (await prepare(text));
    const paramTypes = parse.parseDescribeStatementResults(description);
    const values = params.map((param, index) => {
      const type = paramTypes[index] ?? types.TEXT;
      const write = options.serializers?.[type] ?? pglite.serializers[type] ?? String;
      return param === null || param === undefined ? null : write(param);
    });
    await send(serialize.bind({ statement: name, values }));
    const answer = await send(serialize.execute());
    const [{ rows = [], affectedRows } = {}] = parse.parseResults(
      [...description, ...answer],
      pglite.parsers,
      options,
    );
    return { rows, rowCount: affectedRows || rows.length };
  }

  return (statement) => pglite.runExclusive(() => run(statement).finally(() => send(serialize.sync())));
}
