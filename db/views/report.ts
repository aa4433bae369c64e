// The public record of a build.

import { and, count, desc, eq, inArray, isNotNull, or, sql } from 'drizzle-orm';
import { nameAgent } from '../../core/agents/presets.ts';
import {
  assessmentOf,
  type Build,
  type BuildStatus,
  type BuildSummary,
  resultCommit,
  type TaskResult,
} from '../../core/builds/build.ts';
import { tallyOf } from '../../core/checks/tally.ts';
import { describeVerdicts } from '../../core/checks/verdict.ts';
import { sumGrades } from '../../core/review/grade.ts';
import { foldWarnings, warnOfTasks } from '../../core/review/warnings.ts';
import type { Db } from '../base/store.ts';
import { getBuild } from '../builds/builds.ts';
import { countGrades } from '../review/grades.ts';
import { type BuildRow, builds, warnings } from '../schema/builds.ts';
import { attempts, tasks } from '../schema/tasks.ts';
import { candidates } from '../schema/train.ts';
import { readAccounts } from '../tasks/attempts.ts';
import { readRescuers } from '../tasks/judge.ts';
import { listTasks } from '../tasks/tasks.ts';

export async function readBuild(db: Db, id: string): Promise<Build> {
  return { ...(await readSummary(db, id)), results: await readResults(db, id) };
}

export async function readSummary(db: Db, id: string): Promise<BuildSummary> {
  const build = await getBuild(db, id);
  return (await summariser(db, [id]))(build);
}

export interface BuildFilter {
  limit: number;
  offset: number;
  status?: BuildStatus | undefined;
  /** Words, each of which must be in the id, the title, the branch or the repository. */
  search?: string | undefined;
}

/** Newest first. */
export async function listBuilds(
  db: Db,
  filter: BuildFilter,
): Promise<{ builds: BuildSummary[]; total: number }> {
  const text = sql`concat_ws(' ', ${builds.id}, ${builds.title}, ${builds.branch}, ${builds.repo})`;
  const words = filter.search?.match(/[^\s\0]+/g) ?? [];
  const matches = and(
    filter.status && eq(builds.status, filter.status),
    ...words.map((word) => sql`${text} ~ ${inAnyCase(word)}`),
  );
  const [all] = await db.select({ count: count() }).from(builds).where(matches);
  const rows = await db
    .select()
    .from(builds)
    .where(matches)
    .orderBy(desc(builds.createdAt), builds.id)
    .limit(filter.limit)
    .offset(filter.offset);
  const summarise = await summariser(
    db,
    rows.map(({ id }) => id),
  );
  return { builds: rows.map(summarise), total: all?.count ?? 0 };
}

/** A pattern for a word. `ilike` would not do: under the C locale, it knows the cases of ASCII only. */
function inAnyCase(word: string): string {
  return word.replace(/./gsu, (letter) => {
    const [lower, upper] = [letter.toLowerCase(), letter.toUpperCase()];
    return lower === upper ? letter.replace(/[\\^$.|?*+()[\]{}]/, '\\$&') : `(?:${letter}|${lower}|${upper})`;
  });
}

/** Reads what the summaries of several builds need in four queries. */
async function summariser(db: Db, ids: string[]): Promise<(build: BuildRow) => BuildSummary> {
  const theirTasks = and(inArray(tasks.buildId, ids), eq(tasks.retired, false));
  const isUnverified = and(eq(tasks.status, 'completed'), eq(tasks.verified, false));
  const [grades, counts, stored, wanting] = await Promise.all([
    countGrades(db, ids),
    db
      .select({ buildId: tasks.buildId, status: tasks.status, count: count() })
      .from(tasks)
      .where(theirTasks)
      .groupBy(tasks.buildId, tasks.status),
    db.select().from(warnings).where(inArray(warnings.buildId, ids)).orderBy(warnings.id),
    db
      .select({
        buildId: tasks.buildId,
        taskId: tasks.taskId,
        unverified: sql<string | null>`case when ${isUnverified} then ${tasks.note} end`,
        unreviewed: tasks.unreviewed,
      })
      .from(tasks)
      .where(and(theirTasks, or(isUnverified, isNotNull(tasks.unreviewed))))
      .orderBy(tasks.position),
  ]);

  return (build) => {
    const own = <T extends { buildId: string }>(rows: T[]) =>
      rows.filter(({ buildId }) => buildId === build.id);
    const tally = (...statuses: string[]) =>
      own(counts).reduce(
        (sum, row) => sum + (!statuses.length || statuses.includes(row.status) ? row.count : 0),
        0,
      );
    const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = build;
    return {
      buildId: build.id,
      specId: build.specId,
      specPath: build.specPath,
      title: build.title,
      repo: build.repo,
      branch: build.branch,
      baseCommit: build.baseCommit,
      headCommit: resultCommit(build),
      status: build.status,
      tasksTotal: tally(),
      tasksCompleted: tally('completed'),
      tasksFailed: tally('failed', 'escalated'),
      tasksSkipped: tally('skipped'),
      baseBranch: build.habits.baseBranch,
      squash: build.options.squash,
      tests: tallyOf(build.ledger ?? build.formerLedger),
      grades: sumGrades(own(grades)),
      createdAt: build.createdAt.toISOString(),
      duration: Math.max(0, (build.endedAt ?? new Date()).getTime() - build.createdAt.getTime()),
      usage: { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens },
      costUsd: build.costUsd,
      budgetUsd: build.config.budgetUsd ?? null,
      overBudget: build.overBudget,
      agent: build.options.with === undefined ? null : nameAgent(build.options.with),
      pullRequestUrl: build.pullRequestUrl,
      error: build.error,
      warnings: [...foldWarnings(own(stored)), ...warnOfTasks(own(wanting))],
    };
  };
}

async function readResults(db: Db, buildId: string): Promise<TaskResult[]> {
  const [rows, rescuers, accounts, diffs, checked] = await Promise.all([
    listTasks(db, buildId),
    readRescuers(db, buildId),
    readAccounts(db, buildId),
    db
      .selectDistinctOn([attempts.taskKey], { key: attempts.taskKey, diff: attempts.diff })
      .from(attempts)
      .where(and(eq(attempts.buildId, buildId), isNotNull(attempts.diff)))
      .orderBy(attempts.taskKey, desc(attempts.number)),
    db
      .selectDistinctOn([attempts.taskKey], { key: attempts.taskKey, verdicts: candidates.verdicts })
      .from(candidates)
      .innerJoin(attempts, eq(attempts.id, candidates.attemptId))
      .where(and(eq(candidates.buildId, buildId), isNotNull(candidates.verdicts)))
      .orderBy(attempts.taskKey, desc(candidates.id)),
  ]);
  const diffOf = new Map(diffs.map(({ key, diff }) => [key, diff]));
  const outputOf = new Map(checked.map(({ key, verdicts }) => [key, describeVerdicts(verdicts ?? [])]));

  return rows.map((task) => ({
    taskId: task.taskId,
    title: task.definition.title,
    files: task.definition.files,
    status: task.status,
    attempts: task.attempts,
    verified: task.verified,
    commit: task.commit,
    generatedCode: diffOf.get(rescuers.get(task.key) ?? task.key) || null,
    validationOutput: outputOf.get(rescuers.get(task.key) ?? task.key) || null,
    error: task.error,
    note: task.note,
    summary: accounts.get(rescuers.get(task.key) ?? task.key)?.summary || null,
    caveats: accounts.get(rescuers.get(task.key) ?? task.key)?.caveats ?? [],
    ...assessmentOf(task),
  }));
}
