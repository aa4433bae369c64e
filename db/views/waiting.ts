import { QUEUE_NAMES, type Queues, SHARED_PREFIX } from '../../adapters/queue/queues.ts';
import { settlesWithin } from '../../core/base/deadline.ts';
import { messageOf } from '../../core/base/errors.ts';
import { isActive } from '../../core/builds/build.ts';
import { LIVE_STATES } from '../../core/builds/task-step.ts';
import { describeWaiting, listSentences, type Waiting } from '../../core/builds/waiting.ts';
import type { Store } from '../base/store.ts';
import { getBuild } from '../builds/builds.ts';
import { listLeases } from '../fleet/leases.ts';
import { listLivePods } from '../fleet/pods.ts';
import { agentThrottle, readPause } from '../model/throttles.ts';
import { listOpenShellCalls } from '../shell/shell-calls.ts';
import { listAttemptsIn } from '../tasks/attempts.ts';

const QUEUES_WAIT_MS = 3000;

/** What a build is waiting for, in words. Nothing once it has ended. */
export async function readWaiting(store: Store, buildId: string): Promise<string[]> {
  return listSentences(await readWaitingByKind(store, buildId));
}

export async function readWaitingByKind(store: Store, buildId: string): Promise<Waiting> {
  const { db } = store;
  const build = await getBuild(db, buildId);
  if (!isActive(build.status)) return { holdUps: [], work: [], isOrphaned: false, isPaused: false };
  const [attempts, leases, workers, commands, agentPause] = await Promise.all([
    listAttemptsIn(db, buildId, LIVE_STATES),
    listLeases(db, buildId),
    listLivePods(db),
    listOpenShellCalls(db, buildId),
    build.options.with === undefined ? null : readPause(db, agentThrottle(buildId)),
  ]);
  const ours = workers.filter(({ queuePrefix }) => queuePrefix === build.queuePrefix);
  const shared = build.queuePrefix === SHARED_PREFIX;
  const [pausedQueues, queueFault] = await Promise.all([
    // Asking about the queues of a `run` that has gone would make them anew.
    shared || ours.length > 0 ? listPaused(store.queues(build.queuePrefix)) : [],
    store.ping('Redis').then(() => null, messageOf),
  ]);
  return describeWaiting({
    buildId,
    shared,
    embedded: store.mode === 'embedded',
    pausedQueues,
    queueFault,
    external: build.options.external,
    hasBaseline: build.ledger !== null,
    stopping: build.error,
    liveStages: ours.flatMap(({ stages }) => stages),
    provider: build.config.provider,
    liveProviders: ours.flatMap(({ providers }) => providers),
    attempts: attempts.map(({ taskId, taskKey, state }) => ({
      taskId,
      state: commands.some((call) => call.taskKey === taskKey) ? 'commanding' : state,
    })),
    leases,
    agentPause: agentPause && { reason: `${agentPause.reason}.`, nextTry: agentPause.until.getTime() },
  });
}

async function listPaused(queues: Queues): Promise<string[] | null> {
  const asked = Promise.all(QUEUE_NAMES.map((name) => queues.bullQueue(name).isPaused())).catch(() => null);
  const answers = (await settlesWithin(asked, QUEUES_WAIT_MS)) ? await asked : null;
  return answers && QUEUE_NAMES.filter((_name, index) => answers[index]);
}
