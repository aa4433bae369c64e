import { and, eq } from 'drizzle-orm';
import type { Car } from '../core/train.ts';
import { checkpoints } from './schema/builds.ts';
import { attempts, type TaskRow, tasks } from './schema/tasks.ts';
import { type CandidateRow, candidates } from './schema/train.ts';
import type { Db } from './store.ts';

export interface TrainCar extends Car {
  id: number;
  paths: string[];
  task: TaskRow;
  attempt: { id: number; number: number; round: number };
}

/** The candidates on a build's train, in order. */
export async function readTrain(db: Db, buildId: string): Promise<TrainCar[]> {
  const rows = await db
    .select({
      candidate: candidates,
      task: tasks,
      attempt: { id: attempts.id, number: attempts.number, round: attempts.round },
    })
    .from(candidates)
    .innerJoin(attempts, eq(attempts.id, candidates.attemptId))
    .innerJoin(tasks, eq(tasks.key, attempts.taskKey))
    .where(and(eq(candidates.buildId, buildId), eq(candidates.state, 'riding')))
    .orderBy(candidates.id);

  return rows.map(({ candidate: { id, commit, parent, paths, verdicts, projectChecks }, task, attempt }) => ({
    id,
    commit,
    parent,
    paths,
    task,
    attempt,
    checked: verdicts && {
      verdicts,
      projectChecks,
      testFirst: task.definition.testFirst,
      didNothing: task.definition.kind === 'code' && paths.length === 0,
    },
  }));
}

export async function insertCandidate(db: Db, candidate: typeof candidates.$inferInsert): Promise<void> {
  await db.insert(candidates).values(candidate);
}

export async function findCandidate(
  db: Db,
  attempt: { id: number; round: number },
): Promise<CandidateRow | null> {
  const [candidate] = await db
    .select()
    .from(candidates)
    .where(and(eq(candidates.attemptId, attempt.id), eq(candidates.round, attempt.round)));
  return candidate ?? null;
}

export async function updateCandidate(db: Db, id: number, fields: Partial<CandidateRow>): Promise<void> {
  await db.update(candidates).set(fields).where(eq(candidates.id, id));
}

/** Takes an attempt's candidate off the train, if it has one there. */
export async function dropCandidate(db: Db, attemptId: number): Promise<void> {
  await db
    .update(candidates)
    .set({ state: 'dropped' })
    .where(and(eq(candidates.attemptId, attemptId), eq(candidates.state, 'riding')));
}

export async function insertCheckpoint(db: Db, checkpoint: typeof checkpoints.$inferInsert): Promise<void> {
  await db.insert(checkpoints).values(checkpoint);
}
