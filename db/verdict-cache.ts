import { and, eq, inArray, sql } from 'drizzle-orm';
import type { Verdict } from '../core/verdict.ts';
import { cachedVerdicts } from './schema/train.ts';
import type { Db } from './store.ts';

export async function findVerdicts(db: Db, buildId: string, keys: string[]): Promise<Map<string, Verdict>> {
  if (keys.length === 0) return new Map();
  const rows = await db
    .select({ key: cachedVerdicts.key, verdict: cachedVerdicts.verdict })
    .from(cachedVerdicts)
    .where(and(eq(cachedVerdicts.buildId, buildId), inArray(cachedVerdicts.key, keys)));
  return new Map(rows.map(({ key, verdict }) => [key, verdict]));
}

export async function saveVerdicts(
  db: Db,
  buildId: string,
  verdicts: ReadonlyMap<string, Verdict>,
): Promise<void> {
  if (verdicts.size === 0) return;
  // In key order, so that two pods saving the same rows cannot deadlock.
  const rows = [...verdicts].map(([key, verdict]) => ({ buildId, key, verdict }));
  await db
    .insert(cachedVerdicts)
    .values(rows.sort((a, b) => (a.key < b.key ? -1 : 1)))
    .onConflictDoUpdate({
      target: [cachedVerdicts.buildId, cachedVerdicts.key],
      set: { verdict: sql`excluded.verdict` },
    });
}

/** Whoever resumes or retries may have mended the machine, so red checks run again. */
export async function forgetFailedVerdicts(db: Db, buildId: string): Promise<void> {
  await db
    .delete(cachedVerdicts)
    .where(and(eq(cachedVerdicts.buildId, buildId), sql`${cachedVerdicts.verdict}->>'passed' = 'false'`));
}
