import { SHARED_PREFIX } from '../../adapters/queue/queues.ts';
import { awaitsSquash, isActive, isWorthResuming } from '../../core/builds/build.ts';
import { formatHoldUp } from '../../core/builds/waiting.ts';
import { DELIVERY_TOPICS } from '../../core/delivery/delivery.ts';
import { listConcerns } from '../../core/review/grade.ts';
import type { Db } from '../../db/base/store.ts';
import { getBuild } from '../../db/builds/builds.ts';
import { hasWarningOn } from '../../db/builds/warnings.ts';
import type { BuildRow } from '../../db/schema/builds.ts';
import { readHolders } from '../../db/views/holders.ts';
import { listShifts, type ProgressRows, readProgressRows } from '../../db/views/progress.ts';
import { readSummary } from '../../db/views/report.ts';
import { readWaitingByKind } from '../../db/views/waiting.ts';
import { ownPrefix } from '../../producer/submit.ts';
import type { Context } from '../base/context.ts';
import type { Progress } from '../shapes/progress.ts';
import { findEarlierFlowPaths, findFlowPath } from './board.ts';
import { gapsBetween, type Period, periodsBetween, unite } from './idle.ts';
import { outlineTasks } from './outlines.ts';
import { findCriticalPath } from './timeline.ts';

export async function readProgress({ store, queuePrefix }: Context, buildId: string): Promise<Progress> {
  const { db } = store;
  const queues = store.queues(queuePrefix);
  // The row is read first, so that the rest is at least as new as its seq.
  const row = await getBuild(db, buildId);
  const [build, waiting, rows, holders, unmanned, earlierFlowPaths] = await Promise.all([
    readSummary(db, buildId),
    readWaitingByKind(store, buildId),
    readProgressRows(db, buildId),
    row.options.external ? readHolders(db, buildId) : null,
    findUnmanned(db, row),
    findEarlierFlowPaths(row, queues),
  ]);
  const turns = rows.turns.map((turn) => ({ ...turn, ms: +turn.at - +row.createdAt }));
  const stops = unite([...periodsBetween(turns, ['build.ended'], ['build.resumed']), ...unmanned]);
  const tasks = outlineTasks(row, { ...rows, turns }, stops, holders?.claimable ?? []);
  return {
    seq: row.eventSeq,
    build,
    pushedCommit: row.pushedCommit,
    awaitsSquash: awaitsSquash(row),
    stoppedMs: stops.reduce(
      (sum, { start, end }) => sum + Math.max(0, Math.min(end, build.duration) - start),
      0,
    ),
    waiting: { holdUps: waiting.holdUps.map(formatHoldUp), work: waiting.work, isPaused: waiting.isPaused },
    canResume: isActive(build.status)
      ? waiting.isOrphaned
      : isWorthResuming(build.status, rows.tasks) || (await hasWarningOn(db, buildId, DELIVERY_TOPICS)),
    flowPath: findFlowPath(row, queues),
    earlierFlowPaths,
    tasks: tasks.map(({ rank: _rank, endedAt: _endedAt, ...shown }) => shown),
    concerns: describeConcerns(rows),
    holders,
    criticalPath: findCriticalPath(tasks),
    train: describeTrain(rows),
  };
}

/** When no worker was alive. A process that is killed stops its build without an event. */
async function findUnmanned(db: Db, build: BuildRow): Promise<Period[]> {
  const shifts = await listShifts(db, build, [SHARED_PREFIX, ownPrefix(build.id)]);
  return gapsBetween(
    shifts.map(({ startedAt, stoppedAt, beatAt, isLive }) => ({
      start: +startedAt - +build.createdAt,
      end: isLive ? Infinity : +(stoppedAt ?? beatAt) - +build.createdAt,
    })),
  );
}

function describeConcerns({ tasks, accounts, rescuers }: ProgressRows): Progress['concerns'] {
  return listConcerns(
    tasks.map((task) => ({
      ...task,
      summary: null,
      caveats: [],
      ...accounts.get(rescuers.get(task.key) ?? task.key),
    })),
  ).map(({ task, reasons }) => ({ taskId: task.taskId, title: task.definition.title, reasons }));
}

function describeTrain({ tasks, attempts, candidates }: ProgressRows): Progress['train'] {
  const idOf = new Map(tasks.map(({ key, taskId }) => [key, taskId]));
  const taskOf = new Map(attempts.map(({ id, taskKey }) => [id, idOf.get(taskKey)]));
  return candidates.flatMap(({ attemptId, state, commit, checkStartedAt, checkedAt }) => {
    const taskId = taskOf.get(attemptId);
    if (state !== 'riding' || taskId === undefined) return [];
    if (checkedAt) return { taskId, commit, state: 'checked' };
    return { taskId, commit, state: checkStartedAt ? 'checking' : 'queued' };
  });
}
