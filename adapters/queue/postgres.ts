import { EventEmitter } from 'node:events';
import type { PgQueryable } from 'bullmq';
import { loadBullMQ, type QueueBackend } from './backend.ts';
import { SHARED_PREFIX } from './queues.ts';

/** A database with one session, whose `search_path` is BullMQ's schema. */
export interface SingleSession extends PgQueryable {
  listen(channel: string, onNotice: (payload: string) => void): Promise<() => Promise<void>>;
}

/** BullMQ's Postgres backend, over an object that is shaped like the `pg.Pool` that it expects. */
export function createSessionBackend(session: SingleSession): QueueBackend {
  const pool = {
    query: session.query,
    connect: async () => createClient(session),
    end: async () => {},
    on: () => pool,
  };
  return {
    // This backend ignores `prefix`.
    nameOf: (prefix, queue) => (prefix === SHARED_PREFIX ? queue : `${encodeURIComponent(prefix)}.${queue}`),
    optionsFor: () => ({ connection: pool as never }),
    create: (...args) => loadBullMQ().createPostgresBackend(...(args as [never, never])) as never,
  };
}

/** What a worker takes from the pool to hear of new jobs. */
function createClient(session: SingleSession) {
  const client = new EventEmitter();
  const channels = new Map<string, ReturnType<SingleSession['listen']>>();
  return Object.assign(client, {
    async query(text: string, params?: readonly unknown[]) {
      const channel = /^LISTEN (\w+)/m.exec(text)?.[1];
      if (!channel) return session.query(text, params);
      const onNotice = (payload: string) => client.emit('notification', { channel, payload });
      if (!channels.has(channel)) channels.set(channel, session.listen(channel, onNotice));
      await channels.get(channel);
      return { rows: [] };
    },
    release() {
      for (const listening of channels.values()) listening.then((stop) => stop()).catch(() => {});
    },
  });
}
