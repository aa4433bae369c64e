import type { SQL } from 'drizzle-orm';
import type { Db } from './store.ts';

/**
 * The rows of a hand-written query, in the same shape from both drivers. Keys are the SQL's own column
 * names, a bigint is a number, and a timestamp or a numeric is a string.
 */
export async function rowsOf<T>(db: Db, query: SQL): Promise<T[]> {
  const result = (await db.execute(query)) as T[] | { rows: T[] };
  return Array.isArray(result) ? [...result] : result.rows;
}
