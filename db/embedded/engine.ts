import { randomInt } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Mutex, type PGlite, type Transaction } from '@electric-sql/pglite';
import { settlesWithin } from '../../core/base/deadline.ts';
import { NotRun, type RunStatement, type Session } from './link.ts';
import { prepareStatements } from './statements.ts';

/** PGlite has no autovacuum, and without one the queues' tables grow slower with every job. */
const STATEMENTS_PER_VACUUM = 5000;
const DRAIN_MS = 15_000;

export interface Engine extends Session {
  listen(channel: string): Promise<void>;
  /** Refuses new work, finishes the rest and closes. False, and still open, if a transaction never ends. */
  stop(): Promise<boolean>;
}

/** Shares PGlite's one session between all the work of this process and of its guests. */
export function startEngine(pglite: PGlite, abandoned: AbortSignal): Engine {
  const running = new Set<Promise<unknown>>();
  const session = new Mutex();
  const run = prepareStatements(pglite);
  let stopping = false;
  // Starting anywhere in the cycle gives short-lived owners their share of the vacuuming.
  let untilVacuum = randomInt(STATEMENTS_PER_VACUUM);

  async function track<T>(start: () => Promise<T>): Promise<T> {
    if (stopping) throw new NotRun();
    const work = session.runExclusive(start);
    running.add(work);
    try {
      return await work;
    } finally {
      running.delete(work);
      if (untilVacuum < 0) vacuum();
    }
  }

  function vacuum(): void {
    untilVacuum = STATEMENTS_PER_VACUUM;
    track(() => pglite.exec('vacuum (analyze)')).catch(() => {});
  }

  const runIn =
    (tx: Transaction | null): RunStatement =>
    async (statement) => {
      // PGlite never leaves the microtask queue, so timers would starve and jobs would lose their locks.
      await nextTurn();
      if (tx?.closed) throw new Error('The transaction has ended.');
      untilVacuum--;
      return run(statement);
    };

  return {
    query: (statement) => track(() => runIn(null)(statement)),
    transaction: (act) => track(() => pglite.transaction((tx) => act(runIn(tx)))),
    async listen(channel) {
      await track(() => pglite.exec(`listen "${channel.replaceAll('"', '""')}"`));
    },
    async stop() {
      stopping = true;
      if (!(await settlesWithin(Promise.allSettled(running), DRAIN_MS))) return false;
      if (!abandoned.aborted) await pglite.close();
      return true;
    },
  };
}
