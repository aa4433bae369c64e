import { and, desc, eq, isNotNull, lt, ne, or, sql } from 'drizzle-orm';
import type { Assignment } from '../../core/builds/assignment.ts';
import { policyOf } from '../../core/builds/policy.ts';
import { listOwed } from '../../core/checks/decision-text.ts';
import { canBlame, listExcusedFiles } from '../../core/checks/ledger.ts';
import { param, prepared } from '../base/prepared.ts';
import type { Db } from '../base/store.ts';
import type { SpecRow } from '../builds/builds.ts';
import type { BuildRow } from '../schema/builds.ts';
import { type AttemptRow, attempts, dependencies, type TaskRow, tasks } from '../schema/tasks.ts';
import { candidates } from '../schema/train.ts';
import { isLatestAttempt, listFailures } from './attempts.ts';
import { listLeftOutTasks } from './left-out.ts';

export async function readAssignment(
  db: Db,
  { build, task, attempt }: { build: BuildRow; task: TaskRow; attempt: AttemptRow },
  { spec, plan }: SpecRow,
): Promise<Assignment> {
  const { mayDoNothing, mustChange } = policyOf(build, task);
  const isRepair = attempt.number > 1;
  const [landed, leftOut, previousChange, previousAccount, failures] = await Promise.all([
    readLanded(db, task),
    listLeftOutTasks(db, build.id),
    isRepair ? readPreviousChange(db, attempt) : null,
    isRepair ? readPreviousAccount(db, attempt) : null,
    isRepair ? listFailures(db, task.key) : [],
  ]);
  return {
    build: {
      id: build.id,
      title: build.title,
      spec,
      packages: plan.packages,
      config: build.config,
      baseCommit: build.baseCommit,
    },
    task: task.definition,
    attempt: attempt.number,
    commit: attempt.baseCommit,
    landed,
    leftOut,
    previousChange,
    previousAccount,
    mayEditNothing:
      task.definition.commands.length > 0 ||
      task.definition.merge !== undefined ||
      mayDoNothing ||
      mustChange,
    failures: failures.map(({ failure }) => failure).filter((failure) => failure.class !== 'transient'),
    hint: task.hint,
    projectChecks: build.ledger?.filter(canBlame).map(({ command }) => command) ?? build.config.check ?? [],
    excused: listExcusedFiles(build.ledger).slice(0, MAX_EXCUSED),
    owed: listOwed(build.ledger),
  };
}

const MAX_DISTANCE = 6;
const MAX_EXCUSED = 30;
const MAX_INDIRECT = 10;

const selectLanded = prepared((db) =>
  db
    .select({
      definition: tasks.definition,
      distance: sql<number>`needed.distance`,
      paths: candidates.paths,
      summary: attempts.summary,
      caveats: attempts.caveats,
    })
    .from(tasks)
    .innerJoin(
      sql`(
        with recursive walk(key, distance) as (
          select needs_key, 1 from ${dependencies} where task_key = ${param('key')}
          union
          select needs_key, distance + 1 from ${dependencies} join walk on task_key = walk.key
          where distance < ${sql.raw(String(MAX_DISTANCE))}
        )
        select key, min(distance) as distance from walk group by key
      ) as needed`,
      sql`needed.key = ${tasks.key}`,
    )
    .innerJoin(attempts, isLatestAttempt)
    .innerJoin(
      candidates,
      eq(candidates.id, sql`(select max(id) from ${candidates} where attempt_id = ${attempts.id})`),
    )
    .where(
      and(
        ne(attempts.state, 'failed'),
        or(ne(candidates.commit, candidates.parent), eq(attempts.outcome, 'no_change')),
      ),
    )
    .orderBy(sql`needed.distance`, tasks.position),
);

async function readLanded(db: Db, { key }: TaskRow): Promise<Assignment['landed']> {
  const rows = await selectLanded(db, { key });
  const direct = rows.filter(({ distance }) => distance === 1).length;
  return rows
    .slice(0, direct + MAX_INDIRECT)
    .map(({ definition: { id, title }, ...landed }) => ({ id, title, ...landed }));
}

async function readPreviousChange(db: Db, attempt: AttemptRow): Promise<Assignment['previousChange']> {
  const [previous] = await db
    .select({ change: attempts.change })
    .from(attempts)
    .where(isEarlierWithChange(attempt))
    .orderBy(desc(attempts.number))
    .limit(1);
  return previous?.change ?? null;
}

/** An attempt whose edits were not kept has no change, and one that did not end as done has said nothing of it. */
async function readPreviousAccount(db: Db, attempt: AttemptRow): Promise<Assignment['previousAccount']> {
  const [previous] = await db
    .select({ summary: attempts.summary, caveats: attempts.caveats })
    .from(attempts)
    .where(
      and(
        isEarlierWithChange(attempt),
        ne(attempts.summary, ''),
        sql`${attempts.outcome} is distinct from 'no_change'`,
      ),
    )
    .orderBy(desc(attempts.number))
    .limit(1);
  return previous ?? null;
}

function isEarlierWithChange({ taskKey, number }: AttemptRow) {
  return and(eq(attempts.taskKey, taskKey), lt(attempts.number, number), isNotNull(attempts.change));
}
