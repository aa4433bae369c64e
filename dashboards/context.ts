import type { Logger } from 'pino';
import type { Mirrors } from '../adapters/git/mirror.ts';
import type { Config } from '../core/config.ts';
import type { Settings } from '../core/settings.ts';
import type { Store } from '../db/store.ts';

/** What every route has. */
export interface Context {
  settings: Settings;
  store: Store;
  mirrors: Mirrors;
  log: Logger;
  /** The defaults for builds that the server starts. */
  config?: Config | undefined;
  /** Whose queues it shows and adds to: the shared pools', or one `run`'s. */
  queuePrefix: string;
}
