import type postgres from 'postgres';
import { openListeners } from '../base/listeners.ts';
import type { Store } from '../base/store.ts';

const RENEW_MS = 2000;
/** LISTEN takes no lock, so it needs less time than other queries. */
const LISTEN_SECONDS = 10;

export type ListenerOptions = Pick<postgres.Options<never>, 'max' | 'query_timeout' | 'onnotify'>;

/**
 * Hears notices on one connection. The driver's own `listen` has no time limit and never learns that its
 * connection has gone silent. Saying LISTEN again and again, as a query, finds that out and mends it too.
 */
export async function openListener(
  connect: (options: ListenerOptions) => Promise<postgres.Sql>,
): Promise<Pick<Store, 'listen'> & Pick<postgres.Sql, 'end'>> {
  const subscribe = (channel: string): Promise<unknown> => sql`listen ${sql(channel)}`;
  const listeners = openListeners(subscribe);
  const sql = await connect({ max: 1, query_timeout: LISTEN_SECONDS, onnotify: listeners.tell });
  let isRenewing = false;
  const timer = setInterval(async () => {
    if (isRenewing) return;
    isRenewing = true;
    await Promise.allSettled(listeners.channels().map(subscribe));
    isRenewing = false;
  }, RENEW_MS).unref();

  return {
    listen: listeners.listen,
    end(options) {
      clearInterval(timer);
      return sql.end(options);
    },
  };
}
