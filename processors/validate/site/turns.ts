import { setTimeout as sleep } from 'node:timers/promises';
import type { Meters } from '../../../adapters/sandbox/load.ts';

const FULL = 0.9;
/** Commands that use less CPU than this are waiting for something, and one more does not slow them. */
const IDLE_CORES = 0.2;
const POLL_MS = 100;
/** The CPU is looked at even while no command waits, so that the next one need not wait for a look. */
const REST_MS = 1000;
/** So many later commands may pass a spare one. Without a bound, it would never start on a busy pod. */
const MAY_PASS = 8;

export interface Wish {
  /** The measures that may hold it back. */
  heeds: readonly ('cpu' | 'memory')[];
  /** It starts a service on a fixed port of the machine, which only one command can have. */
  needsPorts: boolean;
  /** It lets others go first, and the CPU that it uses keeps no other waiting. */
  isSpare?: boolean;
}

export interface Turn extends Wish {
  /** Set by its holder, once the command has started. */
  pid?: number;
  /** The most commands that have run beside it. */
  beside: number;
  end(): void;
}

/** Lets a pod's commands start, in order, while it has room. One may always run. */
export function openTurns(meters: Meters) {
  const running = new Set<Turn>();
  const waiting = new Map<Turn, { place: number; start(): void }>();
  let arrivals = 0;
  /** How many may run on the strength of the last look at the CPU. */
  let limit = 0;
  let isWatching = false;
  let endRest = () => {};

  const hasRoom = ({ heeds, needsPorts, isSpare }: Turn) =>
    running.size === 0 ||
    !(
      (needsPorts && [...running].some((other) => other.needsPorts)) ||
      (heeds.includes('cpu') &&
        running.size >= limit &&
        [...running].some((other) => isSpare || !other.isSpare)) ||
      (heeds.includes('memory') && meters.memory() >= FULL)
    );

  function admit(): void {
    const inOrder = [...waiting].sort(([, a], [, b]) => a.place - b.place);
    for (const [turn, { start }] of inOrder) {
      if (!hasRoom(turn)) continue;
      waiting.delete(turn);
      running.add(turn);
      for (const one of running) one.beside = Math.max(one.beside, running.size - 1);
      start();
    }
    if (waiting.size > 0) endRest();
    if (running.size > 0 && !isWatching) void watch();
  }

  async function watch(): Promise<void> {
    isWatching = true;
    while (running.size > 0) {
      const pids = [...running].flatMap(({ pid }) => pid ?? []);
      if (pids.length < running.size) {
        await sleep(POLL_MS, null, { ref: false });
        admit();
        continue;
      }
      const { pod, commands } = await meters.cpu(pids);
      // A new command's load shows only in the next look, so their number at most doubles.
      limit = pod >= FULL && commands >= IDLE_CORES ? 0 : Math.max(limit, 2 * pids.length);
      admit();
      if (waiting.size === 0) await rest();
    }
    limit = 0;
    isWatching = false;
  }

  function rest(): Promise<void> {
    return new Promise((resolve) => {
      endRest = resolve;
      setTimeout(resolve, REST_MS).unref();
    });
  }

  return function takeTurn(wish: Wish, signal: AbortSignal): Promise<Turn> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const end = () => {
        running.delete(turn);
        admit();
      };
      const turn: Turn = { ...wish, beside: 0, end };
      const leave = () => {
        waiting.delete(turn);
        reject(signal.reason);
      };
      signal.addEventListener('abort', leave);
      const start = () => {
        signal.removeEventListener('abort', leave);
        resolve(turn);
      };
      waiting.set(turn, { place: ++arrivals + (wish.isSpare ? MAY_PASS + 1 : 0), start });
      admit();
    });
  };
}
