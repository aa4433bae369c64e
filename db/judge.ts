import { eq } from 'drizzle-orm';
import type { Case, JudgeStep, Rescue } from '../core/judge.ts';
import { redOnTip } from '../core/outcome.ts';
import { findFinalVerdicts } from './build-checks.ts';
import type { BuildTx } from './build-tx.ts';
import type { BuildRow } from './schema/builds.ts';
import { judgeSteps } from './schema/judge.ts';
import type { TaskRow } from './schema/tasks.ts';
import type { Db } from './store.ts';
import { listTasks } from './tasks.ts';

export async function readCase(db: Db, build: BuildRow): Promise<Case<TaskRow>> {
  const steps = await db.select().from(judgeSteps).where(eq(judgeSteps.buildId, build.id));
  return {
    tasks: await listTasks(db, build.id),
    red: redOnTip((await findFinalVerdicts(db, build)) ?? [], build.ledger ?? []),
    taken: steps.map(({ step }) => step),
    rescues: steps.flatMap(({ rescues }) => rescues),
  };
}

export async function recordStep(tx: BuildTx, step: JudgeStep, rescues: Rescue[] = []): Promise<void> {
  await tx.db
    .insert(judgeSteps)
    .values({ buildId: tx.build.id, step, rescues })
    .onConflictDoUpdate({ target: [judgeSteps.buildId, judgeSteps.step], set: { rescues } });
}
