import { REVOKED_CHANNEL } from '../db/channels.ts';
import { renewLeases } from '../db/leases.ts';
import type { Store } from '../db/store.ts';

/** The work now belongs to no one or to someone else, so this run's result is refused. */
export class LeaseLost extends Error {}

/** The leases that one pod holds. It keeps them alive, and aborts the run of any that is lost. */
export class LeaseKeeper {
  readonly #store: Store;
  readonly #held = new Map<string, { controller: AbortController; acquired: boolean }>();
  #suspect: string | null = null;
  #isClosed = false;

  constructor(store: Store) {
    this.#store = store;
  }

  get size(): number {
    return this.#held.size;
  }

  /** Returns the function that stops listening. */
  listen(): Promise<() => Promise<void>> {
    return this.#store.listen(REVOKED_CHANNEL, (token) => this.#lose(token));
  }

  /** Call before asking for the lease, so that no notice of its end can be missed. */
  watch(token: string): AbortSignal {
    const controller = new AbortController();
    this.#held.set(token, { controller, acquired: false });
    if (this.#isClosed) this.#lose(token);
    return controller.signal;
  }

  keep(token: string): void {
    const held = this.#held.get(token);
    if (held) held.acquired = true;
  }

  /** A pod runs one job at a time of those that have lost several workers. False if it has one. */
  admitSuspect(token: string): boolean {
    if (this.#suspect !== null && this.#held.has(this.#suspect)) return false;
    this.#suspect = token;
    return true;
  }

  forget(token: string): void {
    this.#held.delete(token);
  }

  async renew(): Promise<void> {
    const tokens = [...this.#held].filter(([, { acquired }]) => acquired).map(([token]) => token);
    if (tokens.length === 0) return;
    const stillHeld = await renewLeases(this.#store.db, tokens);
    for (const token of tokens) if (!stillHeld.has(token)) this.#lose(token);
  }

  /** Also those still to come: a job that was being fetched as the pod began to drain starts late. */
  abortAll(): void {
    this.#isClosed = true;
    for (const token of this.#held.keys()) this.#lose(token);
  }

  #lose(token: string): void {
    this.#held.get(token)?.controller.abort(new LeaseLost());
  }
}
