import { groupBy } from '../base/collections.ts';
import { nameTasks } from '../base/text.ts';
import type { Provider } from '../config/providers.ts';
import type { Stage } from './stage.ts';
import type { AttemptState } from './task-step.ts';

/** Something that keeps a build from moving. */
export interface HoldUp {
  reason: string;
  /** In milliseconds since the epoch. */
  nextTry?: number;
}

export interface Waiting {
  holdUps: HoldUp[];
  /** What is being done. */
  work: string[];
  /** The `run` that started it is gone, so only a resume moves it. */
  isOrphaned: boolean;
  /** Someone has paused a queue that it needs. */
  isPaused: boolean;
}

export interface WaitingFacts {
  buildId: string;
  /** It runs on the shared pools rather than on one `run`'s workers. */
  shared: boolean;
  /** Its only possible worker is the one inside `serve`. */
  embedded: boolean;
  /** Null if Redis does not answer. */
  pausedQueues: string[] | null;
  /** Why Redis takes no jobs, though it answers. */
  queueFault?: string | null;
  external: boolean;
  hasBaseline: boolean;
  stopping: string | null;
  liveStages: Stage[];
  provider: Provider;
  liveProviders: Provider[];
  attempts: { taskId: string; state: State }[];
  leases: { work: string; taskKey: number | null; waitReason: string | null; waitUntil: Date | null }[];
  /** The agent of `run --with` is being waited for. */
  agentPause?: HoldUp | null;
}

/** `commanding` is an attempt that is generating, and has asked the shell for something. */
type State = AttemptState | 'commanding';

const STAGE_OF: Partial<Record<State, Stage>> = {
  generating: 'generate',
  commanding: 'validate',
  writing: 'write',
  checking: 'validate',
  suspect: 'validate',
  checked: 'write',
};

/** A wait shorter than this is not worth a time of day. */
const BRIEF_MS = 1000;

export function describeWaiting(facts: WaitingFacts, now = new Date()): Waiting {
  const doing: Partial<Record<State, string>> = {
    generating: facts.external ? 'an outside agent' : 'the model',
    commanding: 'a command that the model asked for',
    writing: 'a place on the train',
    conflicted: 'a conflicting candidate to land or leave',
    held: 'a dependency to land, or to be mended',
    queued: 'the checks of the candidates ahead',
    checking: 'checks',
    suspect: 'checks, of which one run has failed',
    checked: facts.hasBaseline ? 'the candidates ahead, then the push' : 'the checks of the base commit',
  };
  const work = [...groupBy(facts.attempts, ({ state }) => state)].map(
    ([state, attempts]) => `${nameTasks(attempts.map(({ taskId }) => taskId))}: waiting for ${doing[state]}.`,
  );
  if (facts.leases.some((lease) => lease.work === 'final'))
    work.push("Running every check on the branch's tip.");

  const stopping = facts.stopping
    ? [`Stopping once the finished changes have landed. ${facts.stopping}`]
    : [];
  const lasting = [...idleQueues(facts), ...missingPods(facts), ...stopping].map((reason) => ({ reason }));
  return {
    holdUps: [...lasting, ...pauses(facts, now), ...(facts.agentPause ? [facts.agentPause] : [])],
    work,
    isOrphaned: !facts.shared && facts.liveStages.length === 0,
    isPaused: Boolean(facts.pausedQueues?.length),
  };
}

export function listSentences({ holdUps, work }: Waiting): string[] {
  return [...holdUps.map(formatHoldUp), ...work];
}

export function formatHoldUp({ reason, nextTry }: HoldUp): string {
  return nextTry ? `${reason} Next try at ${new Date(nextTry).toISOString().slice(11, 19)} UTC.` : reason;
}

function idleQueues({ pausedQueues, queueFault }: WaitingFacts): string[] {
  if (pausedQueues === null) return ['Redis does not answer. The build goes on by itself once it does.'];
  if (queueFault) return [queueFault];
  return pausedQueues.map((queue) => `The ${queue} queue is paused. Resume it in Bull Board.`);
}

function missingPods({
  buildId,
  shared,
  embedded,
  external,
  hasBaseline,
  liveStages,
  provider,
  liveProviders,
  attempts,
}: WaitingFacts): string[] {
  if (liveStages.length === 0) {
    return shared
      ? [
          `No live worker for generate, write or validate. Start \`specmill ${embedded ? 'serve' : 'worker'}\`.`,
        ]
      : [
          `No live worker: the run that started this build is gone. Go on with \`specmill resume ${buildId}\`.`,
        ];
  }
  const needed = new Set(attempts.flatMap(({ state }) => STAGE_OF[state] ?? []));
  if (!hasBaseline || attempts.length === 0) needed.add('validate');
  if (external) needed.delete('generate');
  const lacksProvider = shared && needed.has('generate') && !liveProviders.includes(provider);
  if (lacksProvider && embedded) {
    const setting = provider === 'anthropic' ? 'ANTHROPIC_API_KEY' : `the settings of ${provider}`;
    return [
      `No live worker for generate: \`specmill serve\` was started without ${setting}. Set that and start it again, and the build goes on.`,
    ];
  }
  if (lacksProvider && liveStages.includes('generate')) {
    return [
      `No live worker can call ${provider}. Start \`specmill worker\` where that provider's settings are.`,
    ];
  }
  return [...needed]
    .filter((stage) => !liveStages.includes(stage))
    .map((stage) => `No live worker for ${stage}. Start one with \`specmill worker --stage ${stage}\`.`);
}

function pauses({ leases }: WaitingFacts, now: Date): HoldUp[] {
  const byReason = groupBy(leases, ({ waitReason }) => waitReason);
  return [...byReason].flatMap(([reason, waiting]) => {
    if (!reason) return [];
    const until = Math.min(...waiting.map(({ waitUntil }) => waitUntil?.getTime() ?? 0));
    const sentence = reason.replace(/\.?$/, '.');
    return { reason: sentence, ...(until - now.getTime() >= BRIEF_MS && { nextTry: until }) };
  });
}
