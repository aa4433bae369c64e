import { and, eq } from 'drizzle-orm';
import { packs } from './schema/train.ts';
import type { Db } from './store.ts';

export type PackRow = typeof packs.$inferSelect;

export async function insertPack(db: Db, pack: PackRow): Promise<void> {
  await db.insert(packs).values(pack).onConflictDoNothing();
}

export async function findPack(db: Db, buildId: string, commit: string): Promise<PackRow | null> {
  const [pack] = await db
    .select()
    .from(packs)
    .where(and(eq(packs.buildId, buildId), eq(packs.commit, commit)));
  return pack ?? null;
}
