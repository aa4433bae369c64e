import { DiskFull } from '../../core/base/disk.ts';
import { openListeners } from '../base/listeners.ts';
import type { OpenOptions, Store, StoreRole } from '../base/store.ts';
import { acquireLink } from './acquire.ts';
import { type Link, NotRun, type Session } from './link.ts';

export interface LastingSession extends Session, Pick<Store, 'listen' | 'lost' | 'close'> {
  owner(): StoreRole | null;
}

/** A session that outlasts its owner: when one link ends, the next request finds or becomes the new owner. */
export async function openSession(folder: string, options: OpenOptions): Promise<LastingSession> {
  const listeners = openListeners((channel) => use((link) => link.listen(channel)));
  const closing = new AbortController();
  const lost = new AbortController();
  const ears = { onNotice: listeners.tell, onLost: (error: unknown) => lost.abort(error) };
  let current: Promise<Link> | null = null;
  let owner: StoreRole | null = null;
  let hasHeir = false;

  async function adopt(acquiring: Promise<Link>): Promise<Link> {
    const link = await acquiring.catch((error: unknown) => {
      current = null;
      if (error instanceof DiskFull) lost.abort(error);
      throw error;
    });
    owner = link.owner;
    const onEnded = (how?: { hasHeir: boolean }) => {
      hasHeir = how?.hasHeir ?? false;
      current = null;
      // A listener makes no request that would bring the next link.
      if (listeners.channels().length > 0) use(async () => {}).catch(() => {});
    };
    link.ended.then(onEnded, () => onEnded());
    await Promise.allSettled(listeners.channels().map((channel) => link.listen(channel)));
    return link;
  }

  async function use<T>(act: (link: Link) => Promise<T>): Promise<T> {
    for (;;) {
      closing.signal.throwIfAborted();
      // Whatever it began as, a process that has been a guest runs no workers.
      current ??= adopt(acquireLink(folder, { role: 'command', signal: closing.signal, hasHeir, ...ears }));
      const link = await current;
      try {
        return await act(link);
      } catch (error) {
        if (!(error instanceof NotRun)) throw error;
        await link.ended;
      }
    }
  }

  current = adopt(acquireLink(folder, { ...options, ...ears }));
  await current;
  return {
    owner: () => owner,
    lost: lost.signal,
    query: (statement) => use((link) => link.query(statement)),
    transaction: (act) => use((link) => link.transaction(act)),
    listen: listeners.listen,
    async close() {
      closing.abort(new Error('The store is closed.'));
      const link = await current?.catch(() => null);
      await link?.close();
    },
  };
}
