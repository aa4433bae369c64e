import { NotFound } from '../../core/base/errors.ts';
import { isActive } from '../../core/builds/build.ts';
import type { BuildEvent } from '../../core/events/event.ts';
import { EVENT_CHANNEL } from '../base/channels.ts';
import type { Store } from '../base/store.ts';
import { getBuild } from './builds.ts';
import { readEvents } from './events.ts';

const PAGE = 500;
/** Notices can be lost, so the tables are read this often without one. */
const REREAD_MS = 1000;
/** Reading less often than events come keeps a watcher's cost flat however fast a build goes. */
const BATCH_MS = 100;

/**
 * Yields a build's events in order, in batches, until the build has ended or the signal aborts.
 * A batch is empty when time has passed and nothing happened. It outlasts a restart of Postgres.
 */
export async function* followBuild(
  store: Store,
  buildId: string,
  { after, signal }: { after: number; signal?: AbortSignal },
): AsyncGenerator<BuildEvent[]> {
  let seen = after;
  let noticed = false;
  let onNotice = () => {};
  const stopListening = await store.listen(EVENT_CHANNEL, (changed) => {
    if (changed !== buildId || noticed) return;
    noticed = true;
    onNotice();
  });

  try {
    await getBuild(store.db, buildId);
    while (!signal?.aborted) {
      noticed = false;
      const nextReadAt = performance.now() + BATCH_MS;
      const page = await readPage(store, buildId, seen).catch((error: unknown) => {
        store.lost.throwIfAborted();
        if (error instanceof NotFound) throw error;
        return null;
      });
      seen = page?.events.at(-1)?.seq ?? seen;
      yield page?.events ?? [];
      if (page && seen < page.lastSeq) continue;
      if (page?.ended) return;
      await new Promise<void>((resolve) => {
        const reread = setTimeout(resolve, REREAD_MS);
        onNotice = () => {
          clearTimeout(reread);
          setTimeout(resolve, Math.max(0, nextReadAt - performance.now()));
        };
        if (noticed) onNotice();
      });
      onNotice = () => {};
    }
  } finally {
    await stopListening().catch(() => {});
  }
}

async function readPage(store: Store, buildId: string, after: number) {
  const { status, eventSeq } = await getBuild(store.db, buildId);
  const events = eventSeq > after ? await readEvents(store.db, buildId, { after, limit: PAGE }) : [];
  return { events, lastSeq: eventSeq, ended: !isActive(status) };
}
