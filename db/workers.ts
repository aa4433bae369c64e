import { and, eq, getTableColumns, gt, isNull, sql } from 'drizzle-orm';
import { heartbeats, workers } from './schema/fleet.ts';
import type { Db } from './store.ts';
import { fromNow } from './time.ts';

/** A worker that has not beaten for this long counts as dead. */
const SILENCE_MS = 10_000;

export type LiveWorker = Awaited<ReturnType<typeof listLiveWorkers>>[number];

export async function registerWorker(db: Db, worker: typeof workers.$inferInsert): Promise<void> {
  await db.insert(workers).values(worker);
}

export async function recordHeartbeat(db: Db, beat: typeof heartbeats.$inferInsert): Promise<void> {
  await db
    .insert(heartbeats)
    .values(beat)
    .onConflictDoUpdate({ target: heartbeats.workerId, set: { ...beat, at: sql`now()` } });
}

export async function retireWorker(db: Db, id: string): Promise<void> {
  await db.update(workers).set({ stoppedAt: sql`now()` }).where(eq(workers.id, id));
}

export function listLiveWorkers(db: Db) {
  return db
    .select({
      ...getTableColumns(workers),
      beatAt: heartbeats.at,
      activeJobs: heartbeats.activeJobs,
      memoryMb: heartbeats.memoryMb,
    })
    .from(workers)
    .innerJoin(heartbeats, eq(heartbeats.workerId, workers.id))
    .where(and(isNull(workers.stoppedAt), gt(heartbeats.at, fromNow(-SILENCE_MS))))
    .orderBy(workers.startedAt);
}
