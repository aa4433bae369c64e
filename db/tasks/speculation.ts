// The reads behind starting a task before its dependencies have landed.
import { and, count, desc, eq, getTableColumns, inArray, type SQL, sql } from 'drizzle-orm';
import type { TaskStatus } from '../../core/builds/build.ts';
import type { AttemptState } from '../../core/builds/task-step.ts';
import { type Fate, fateOf } from '../../core/speculation/base.ts';
import { param, prepared } from '../base/prepared.ts';
import type { Db } from '../base/store.ts';
import { attempts, dependencies, type TaskRow, tasks } from '../schema/tasks.ts';

export interface Need {
  key: number;
  taskId: string;
  status: TaskStatus;
}

const RECENT_ATTEMPTS = 48;

/** In a query on tasks: each one's dependencies that have not landed. */
export const openNeeds: SQL<Need[]> = sql`case when task_executions.unmet = 0 then '[]' else (
  select coalesce(json_agg(json_build_object('key', needed.key, 'taskId', needed.task_id, 'status', needed.status)), '[]')
  from ${dependencies} edge join ${tasks} needed on needed.key = edge.needs_key
  where edge.task_key = task_executions.key and needed.status not in ('completed', 'skipped')
) end`;

const selectNeeds = prepared((db) =>
  db
    .select({ needs: openNeeds })
    .from(tasks)
    .where(eq(tasks.key, param('key'))),
);

const selectBehind = prepared((db) =>
  db
    .select({ ...getTableColumns(tasks), needs: sql<number[]>`json_agg(${dependencies.needsKey})` })
    .from(dependencies)
    .innerJoin(tasks, eq(tasks.key, dependencies.taskKey))
    .where(
      and(
        sql`${dependencies.needsKey} = any(string_to_array(${param('keys')}, ',')::integer[])`,
        sql`${tasks.status} = 'pending' and not ${tasks.startsOnTip}`,
      ),
    )
    .groupBy(tasks.key)
    .having(eq(count(), tasks.unmet))
    .orderBy(desc(tasks.rank), tasks.position)
    .limit(param('limit')),
);

const selectFirstAttempts = prepared((db) =>
  db
    .select({ state: attempts.state })
    .from(attempts)
    .where(
      and(
        eq(attempts.buildId, param('buildId')),
        sql`${attempts.number} = 1 and ${attempts.endedAt} is not null`,
      ),
    )
    .orderBy(desc(attempts.id))
    .limit(RECENT_ATTEMPTS),
);

export async function listOpenNeeds(db: Db, { key, unmet }: Pick<TaskRow, 'key' | 'unmet'>): Promise<Need[]> {
  return unmet === 0 ? [] : ((await selectNeeds(db, { key }))[0]?.needs ?? []);
}

/** The pending tasks that wait for none but the given ones, critical path first. */
export async function listReadyBehind(db: Db, keys: readonly number[], limit: number) {
  return keys.length === 0 ? [] : selectBehind(db, { keys: keys.join(), limit });
}

/** How the latest first attempts ended, the last one first. */
export async function listFirstAttempts(db: Db, buildId: string): Promise<AttemptState[]> {
  return (await selectFirstAttempts(db, { buildId })).map(({ state }) => state);
}

export async function readFate(db: Db, attemptId: number): Promise<Fate> {
  const own = db
    .select({ id: sql`unnest(${attempts.ahead})` })
    .from(attempts)
    .where(eq(attempts.id, attemptId));
  const ahead = await db.select({ state: attempts.state }).from(attempts).where(inArray(attempts.id, own));
  return fateOf(ahead.map(({ state }) => state));
}

export async function haveLanded(db: Db, ids: number[]): Promise<boolean> {
  const rows = await db.select({ state: attempts.state }).from(attempts).where(inArray(attempts.id, ids));
  return rows.every(({ state }) => state === 'landed');
}

export function listHeld(db: Db, buildId: string) {
  const { id, number, round, heldFailure } = attempts;
  return db
    .select({ task: tasks, attempt: { id, number, round, heldFailure }, needs: openNeeds })
    .from(attempts)
    .innerJoin(tasks, eq(tasks.key, attempts.taskKey))
    .where(
      and(
        eq(attempts.buildId, buildId),
        eq(attempts.state, 'held'),
        inArray(tasks.status, ['pending', 'running']),
      ),
    )
    .orderBy(attempts.id);
}
