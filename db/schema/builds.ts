// Structured columns are json rather than jsonb, which rejects NUL and reorders keys.

import { sql } from 'drizzle-orm';
import { boolean, index, integer, json, primaryKey, text, uniqueIndex } from 'drizzle-orm/pg-core';
import type { BuildStatus } from '../../core/builds/build.ts';
import type { Ledger } from '../../core/checks/ledger.ts';
import type { Verdict } from '../../core/checks/verdict.ts';
import type { BuildOptions } from '../../core/config/build-options.ts';
import { type Habits, NO_HABITS } from '../../core/delivery/habits.ts';
import type { EventType, Happening } from '../../core/events/event.ts';
import type { Plan, Spec } from '../../core/plan/plan.ts';
import { instant, prose, specmill, storedConfig, storedLedger, usageColumns } from './columns.ts';

export const builds = specmill.table(
  'build_executions',
  {
    id: text().primaryKey(),
    kind: text().$type<'build' | 'modification'>().notNull().default('build'),
    idempotencyKey: prose().unique(),
    specId: prose().notNull(),
    specPath: prose().notNull(),
    title: prose().notNull(),
    /** A path or a URL, never with credentials. */
    repo: text().notNull(),
    branch: text().notNull(),
    baseCommit: text().notNull(),
    /** The last commit that landed. */
    headCommit: text().notNull(),
    /** The branch's tip in the origin as last seen. Null until the branch exists. */
    pushedCommit: text(),
    /** With `--squash`: the commit that is being pushed, by which a push whose record was lost is known. */
    pendingSquash: text(),
    /** Set on resume, until write has looked for commits that people added to the branch meanwhile. */
    unsynced: boolean().notNull().default(false),
    status: text().$type<BuildStatus>().notNull().default('queued'),
    options: json().$type<BuildOptions>().notNull(),
    config: storedConfig().notNull(),
    habits: json().$type<Habits>().notNull().default(NO_HABITS),
    /** Null until the baseline is in. */
    ledger: storedLedger(),
    /** The detected projects, by name, that could not be set up on the base commit. Null if 0.1.0 began the build. */
    leftOut: json()
      .$type<string[]>()
      .$defaultFn(() => []),
    /** What the ledger knew, while it is made again for a tip or for checks that it did not know. */
    formerLedger: json().$type<Ledger>(),
    /** Whose workers run it: the shared pools', or one `run`'s. */
    queuePrefix: text().notNull(),
    /** Counts the flows that were added for it. Jobs of an earlier flow do nothing. */
    epoch: integer().notNull().default(1),
    /** The last flow that was added whole, and the last that was removed. */
    addedEpoch: integer().notNull().default(0),
    sweptEpoch: integer().notNull().default(0),
    /** The reconciler leaves the build alone until then. */
    reconcileAt: instant().notNull().defaultNow(),
    /** What the reconciler found wrong when it last looked. */
    suspicion: text(),
    eventSeq: integer().notNull().default(0),
    ...usageColumns(),
    pullRequestUrl: text(),
    /** On a build that is still running: why it will stop once the changes that it has paid for have landed. */
    error: prose(),
    /** It began to stop for want of budget, so a resume needs a larger one. */
    overBudget: boolean().notNull().default(false),
    createdAt: instant().notNull().defaultNow(),
    endedAt: instant(),
  },
  (table) => [
    index().on(table.status, table.queuePrefix),
    index().on(table.createdAt),
    uniqueIndex('build_executions_one_per_branch')
      .on(table.repo, table.branch)
      .where(sql`${table.status} in ('queued', 'running')`),
  ],
);

export const buildReference = () =>
  text()
    .notNull()
    .references(() => builds.id, { onDelete: 'cascade' });

/** Kept apart from the build's row, which every job reads. */
export const specs = specmill.table('build_specs', {
  buildId: buildReference().primaryKey(),
  spec: json().$type<Spec>().notNull(),
  plan: json().$type<Omit<Plan, 'tasks'>>().notNull(),
});

export const checkpoints = specmill.table(
  'build_checkpoints',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    buildId: buildReference(),
    commit: text().notNull(),
    /** Null where someone else moved the branch. */
    taskId: prose(),
    createdAt: instant().notNull().defaultNow(),
  },
  (table) => [index().on(table.buildId, table.id)],
);

/** Checks of a commit on the branch, as against a candidate's. */
export const buildChecks = specmill.table(
  'build_checks',
  {
    buildId: buildReference(),
    purpose: text().$type<'baseline' | 'final'>().notNull(),
    commit: text().notNull(),
    verdicts: json().$type<Verdict[]>().notNull(),
    createdAt: instant().notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.buildId, table.purpose, table.commit] })],
);

export const warnings = specmill.table(
  'build_warnings',
  {
    id: integer().generatedAlwaysAsIdentity(),
    buildId: buildReference(),
    /** The message's hash, so that a warning is given once. */
    key: text().notNull(),
    message: prose().notNull(),
    /** Set if the message says what this task did, and has no subject. Tasks that did the same share a warning. */
    taskId: prose(),
    /** What it is about, for one that may cease to hold. */
    topic: prose(),
  },
  (table) => [primaryKey({ columns: [table.buildId, table.key] })],
);

export const events = specmill.table(
  'build_events',
  {
    buildId: buildReference(),
    seq: integer().notNull(),
    taskId: prose(),
    type: text().$type<EventType>().notNull(),
    data: json().$type<Happening['data']>().notNull(),
    /** The stage's job in which it happened, if any. A job's log is read from here, so writing it costs nothing. */
    job: text(),
    at: instant().notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.buildId, table.seq] })],
);

export type BuildRow = typeof builds.$inferSelect;
