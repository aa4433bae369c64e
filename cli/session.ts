import type { Mirrors } from '../adapters/git/mirror.ts';
import { openMirrors } from '../adapters/git/mirrors.ts';
import { readSettings, type Settings } from '../core/settings.ts';
import { openStore } from '../db/open-store.ts';
import type { Store, StoreRole } from '../db/store.ts';
import { tell } from './terminal.ts';

export interface Session {
  settings: Settings;
  mirrors: Mirrors;
  /** Opens the store on first use, so that a refused spec leaves none behind. */
  openStore(): Promise<Store>;
}

/** Gives a command what it works with, and closes all of it afterwards. */
export async function withSession(role: StoreRole, act: (session: Session) => Promise<void>): Promise<void> {
  const settings = readSettings(process.env);
  const mirrors = openMirrors(settings.home);
  let store: Store | undefined;
  try {
    await act({
      settings,
      mirrors,
      openStore: async () => (store ??= await openStore(settings, { role, onWait: tell })),
    });
  } finally {
    await Promise.all([mirrors.close(), store?.close()]);
  }
}

export function withStore(act: (store: Store) => Promise<void>): Promise<void> {
  return withSession('command', async (session) => act(await session.openStore()));
}
