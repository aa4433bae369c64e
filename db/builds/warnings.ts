import { createHash } from 'node:crypto';
import { and, eq, inArray } from 'drizzle-orm';
import { foldWarnings, type Warning } from '../../core/review/warnings.ts';
import type { Db } from '../base/store.ts';
import { warnings } from '../schema/builds.ts';
import type { BuildTx } from './build-tx.ts';

/** Tells the user something, once per build. */
export function warn(tx: BuildTx, message: string, topic?: string): Promise<void> {
  return add(tx, { message, topic, taskId: null });
}

/** `deed` follows the task's name, as in "changed a.test.js." */
export function warnOfTask(tx: BuildTx, taskId: string, deed: string): Promise<void> {
  return add(tx, { message: deed, taskId });
}

/** The topic of a warning about a hold-up, which a build that completes has got past. */
export const HOLD_UP = 'hold-up';

/** Takes back the warnings on these topics, which no longer hold. Their events stay. */
export async function retract(tx: Pick<BuildTx, 'db' | 'build'>, topics: string[]): Promise<void> {
  await tx.db.delete(warnings).where(isOn(tx.build.id, topics));
}

export async function hasWarningOn(db: Db, buildId: string, topics: string[]): Promise<boolean> {
  return (await db.$count(warnings, isOn(buildId, topics))) > 0;
}

export async function listWarnings(db: Db, buildId: string): Promise<string[]> {
  const rows = await db.select().from(warnings).where(eq(warnings.buildId, buildId)).orderBy(warnings.id);
  return foldWarnings(rows);
}

async function add(tx: BuildTx, warning: Warning & { topic?: string }): Promise<void> {
  const message = foldWarnings([warning]).join();
  const key = createHash('sha256').update(message).digest('hex');
  const added = await tx.db
    .insert(warnings)
    .values({ buildId: tx.build.id, key, ...warning })
    .onConflictDoNothing()
    .returning({ id: warnings.id });
  if (added.length > 0) tx.emit('build.warning', null, { message });
}

function isOn(buildId: string, topics: string[]) {
  return and(eq(warnings.buildId, buildId), inArray(warnings.topic, topics));
}
