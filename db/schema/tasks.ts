import { sql } from 'drizzle-orm';
import {
  boolean,
  doublePrecision,
  index,
  integer,
  json,
  primaryKey,
  text,
  unique,
} from 'drizzle-orm/pg-core';
import type { Failure } from '../../core/base/failure.ts';
import type { Assessment, TaskStatus } from '../../core/builds/build.ts';
import type { AttemptOutcome } from '../../core/builds/ending.ts';
import type { AttemptState, Escalation, TaskOrigin } from '../../core/builds/task-step.ts';
import type { Change } from '../../core/files/change.ts';
import type { Task } from '../../core/plan/plan.ts';
import { NO_RETURNS, type Returns } from '../../core/review/objection.ts';
import type { Review } from '../../core/review/review.ts';
import { buildReference } from './builds.ts';
import { instant, prose, specmill, usageColumns } from './columns.ts';

export const tasks = specmill.table(
  'task_executions',
  {
    /** Stands for the task in other tables and in job ids, where the spec's id could be any text. */
    key: integer().primaryKey().generatedAlwaysAsIdentity(),
    buildId: buildReference(),
    taskId: prose().notNull(),
    position: integer().notNull(),
    origin: text().$type<TaskOrigin>().notNull().default('plan'),
    definition: json().$type<Task>().notNull(),
    /** An edit of the spec replaced or removed it. It is kept for its history and is in no report. */
    retired: boolean().notNull().default(false),
    phase: prose(),
    /** The files that it declares, and those in which it has met a conflict. Tasks take turns on them. */
    paths: prose().array().notNull(),
    status: text().$type<TaskStatus>().notNull().default('pending'),
    /** Dependencies that are not met yet. */
    unmet: integer().notNull(),
    /** Of the ready tasks, the highest starts first. It rises with the longest path from this one to the end. */
    rank: integer().notNull(),
    attempts: integer().notNull().default(0),
    /** Its work on an unlanded commit came to nothing, so it now starts only on the branch's tip. */
    startsOnTip: boolean().notNull().default(false),
    hint: prose(),
    verified: boolean().notNull().default(false),
    evidence: text().$type<NonNullable<Assessment['evidence']>>(),
    proof: prose(),
    doubts: json().$type<string[]>().notNull().default([]),
    review: text().$type<NonNullable<Assessment['review']>>(),
    /** Why it landed without the review that it was to have. */
    unreviewed: prose(),
    returns: json().$type<Returns>().notNull().default(NO_RETURNS),
    commit: text(),
    /** Why it was skipped, or what went unverified. */
    note: prose(),
    error: prose(),
    escalation: json().$type<Escalation>(),
    ...usageColumns(),
    /** What it had cost when it was last reopened, which no longer counts toward `taskBudgetUsd`. */
    forgivenUsd: doublePrecision().notNull().default(0),
    startedAt: instant(),
    endedAt: instant(),
  },
  (table) => [
    unique().on(table.buildId, table.taskId),
    index().on(table.buildId, table.status),
    index('task_executions_ready')
      .on(table.buildId, table.rank.desc().nullsFirst(), table.position)
      .where(sql`${table.status} = 'pending' and ${table.unmet} = 0`),
  ],
);

export const taskReference = () =>
  integer()
    .notNull()
    .references(() => tasks.key, { onDelete: 'cascade' });

export const dependencies = specmill.table(
  'task_dependencies',
  { taskKey: taskReference(), needsKey: taskReference() },
  (table) => [primaryKey({ columns: [table.taskKey, table.needsKey] }), index().on(table.needsKey)],
);

export const attempts = specmill.table(
  'task_attempts',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    buildId: buildReference(),
    taskKey: taskReference(),
    number: integer().notNull(),
    state: text().$type<AttemptState>().notNull(),
    /** Rises each time the change is written again: for a restack, or with an amendment. */
    round: integer().notNull().default(0),
    /** The branch's tip when the attempt began, or a candidate's commit. */
    baseCommit: text().notNull(),
    /** The attempts whose unlanded work that commit holds. */
    ahead: integer().array().notNull().default([]),
    /** While `held`: a failure that counts only if they all land. */
    heldFailure: json().$type<Failure>(),
    /** No more attempts will follow a permanent failure of this one. */
    isLast: boolean().notNull().default(false),
    change: json().$type<Change>(),
    /** The change with what its commands wrote. */
    amendedChange: json().$type<Change>(),
    amendments: integer().notNull().default(0),
    /** The model that wrote the change; null for an outside agent or a command. */
    model: text(),
    /** What its author said of the change. */
    summary: prose().notNull().default(''),
    caveats: json().$type<string[]>().notNull().default([]),
    /** How the model ended it; null if no model did. */
    outcome: text().$type<AttemptOutcome>(),
    doubts: json().$type<string[]>().notNull().default([]),
    review: json().$type<Review>(),
    /** The number of the earlier attempt whose change it takes up again. */
    restores: integer(),
    diff: prose(),
    /** While `conflicted`: the candidate that must land or leave first. */
    conflictsWith: integer(),
    startedAt: instant().notNull().defaultNow(),
    generatedAt: instant(),
    endedAt: instant(),
  },
  (table) => [unique().on(table.taskKey, table.number), index().on(table.buildId, table.state)],
);

export const attemptReference = () =>
  integer()
    .notNull()
    .references(() => attempts.id, { onDelete: 'cascade' });

export const failures = specmill.table(
  'task_failures',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    taskKey: taskReference(),
    attempt: integer().notNull(),
    failure: json().$type<Failure>().notNull(),
    /** Once a task is reopened, its earlier failures no longer count toward its limits. */
    forgiven: boolean().notNull().default(false),
    at: instant().notNull().defaultNow(),
  },
  (table) => [index().on(table.taskKey)],
);

export type TaskRow = typeof tasks.$inferSelect;
export type AttemptRow = typeof attempts.$inferSelect;
export type FailureRow = typeof failures.$inferSelect;
