import { and, eq, gt } from 'drizzle-orm';
import type { BuildEvent } from '../core/event.ts';
import { events } from './schema/builds.ts';
import type { Db } from './store.ts';

export async function readEvents(
  db: Db,
  buildId: string,
  page: { after: number; limit: number },
): Promise<BuildEvent[]> {
  const rows = await db
    .select()
    .from(events)
    .where(and(eq(events.buildId, buildId), gt(events.seq, page.after)))
    .orderBy(events.seq)
    .limit(page.limit);
  return rows.map(({ seq, taskId, type, at, data }) => ({
    seq,
    buildId,
    taskId,
    type,
    at: at.toISOString(),
    data,
  }));
}
