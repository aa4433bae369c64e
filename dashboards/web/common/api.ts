import { useCallback, useEffect, useRef, useState } from 'preact/hooks';

const SHORTEST_REST_MS = 200;
const RETRY_MS = 3000;

/** A failure, in the server's words if it answered. */
export interface Fault extends Error {
  status?: number;
  /** The field of the request that is to be changed. */
  option?: string;
}

/** Calls the API, with POST if there is a body. */
export async function call<T>(path: string, body?: object, headers?: Record<string, string>): Promise<T> {
  const post = body && {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', ...headers },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/api${path}`, post).catch(() => {
    throw new Error('The server does not answer. Is `specmill serve` running?');
  });
  const { ok, status } = response;
  const answer = await response.json().catch(() => null);
  if (ok && answer) return answer;
  const message = status === 401 ? 'You are signed out. Reload the page to sign in.' : answer?.error;
  throw Object.assign(new Error(message ?? `The server answered ${status}.`), {
    status,
    option: answer?.option,
  });
}

export const pathOf = (...parts: string[]) => parts.map((part) => `/${encodeURIComponent(part)}`).join('');

export interface Resource<T> {
  data: T | null;
  error: Fault | null;
  /** Resolves once a read that began after the call has ended. */
  refresh(): Promise<void>;
}

/**
 * Reads a path, and again on `refresh()` or after `everyMs`. Reads never overlap, rest in proportion
 * to their cost, and are not repeated for a hidden tab. The last answer outlives an error.
 */
export function useResource<T>(path: string | null, everyMs: number | false = false): Resource<T> {
  const [state, setState] = useState<Omit<Resource<T>, 'refresh'>>({ data: null, error: null });
  const wake = useRef(() => {});
  const waiters = useRef<(() => void)[]>([]);

  useEffect(() => {
    if (path === null) return setState({ data: null, error: null });
    let [ended, wanted, busy] = [false, false, false];
    let timer: number | undefined;
    const read = async () => {
      wanted = true;
      if (busy || ended) return;
      [busy, wanted] = [true, false];
      clearTimeout(timer);
      const [start, served] = [performance.now(), waiters.current.length];
      const result = await call<T>(path).then(
        (data) => ({ data, error: null }),
        (error: Fault) => ({ error }),
      );
      if (ended) return;
      setState((last) => ({ ...last, ...result }));
      for (const resolve of waiters.current.splice(0, served)) resolve();
      await new Promise((rested) => setTimeout(rested, restAfter(performance.now() - start)));
      busy = false;
      const nextMs = result.error && (result.error.status ?? 500) >= 500 ? RETRY_MS : everyMs;
      if (wanted) void read();
      else if (nextMs) timer = window.setTimeout(readIfVisible, nextMs);
    };
    const readIfVisible = () => document.hidden || read();

    wake.current = read;
    document.addEventListener('visibilitychange', readIfVisible);
    void read();
    return () => {
      ended = true;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', readIfVisible);
    };
  }, [path, everyMs]);

  const refresh = useCallback(
    () =>
      new Promise<void>((resolve) => {
        waiters.current.push(resolve);
        wake.current();
      }),
    [],
  );
  return { ...state, refresh };
}

function restAfter(tookMs: number): number {
  return Math.min(RETRY_MS, Math.max(SHORTEST_REST_MS, tookMs * 4));
}
