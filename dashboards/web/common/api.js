import { useCallback, useEffect, useRef, useState } from 'preact/hooks';

const SHORTEST_REST_MS = 200;
const RETRY_MS = 3000;

/** Calls the API, with POST if there is a body. A failure is an Error in the server's words. */
export async function call(path, body, headers) {
  const post = body && {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', ...headers },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/api${path}`, post).catch(() => {
    throw new Error('The server does not answer. Is `specmill serve` still running?');
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const message = response.status === 401 ? 'You are signed out. Reload the page to sign in.' : answer?.error;
  throw Object.assign(new Error(message ?? `The server answered ${response.status}.`), {
    status: response.status,
  });
}

export const pathOf = (...parts) => parts.map((part) => `/${encodeURIComponent(part)}`).join('');

/**
 * Reads a path, and again on `refresh()` or after `everyMs`. Reads never overlap, rest in proportion
 * to their cost, and are not repeated for a hidden tab. The last answer outlives an error.
 */
export function useResource(path, everyMs) {
  const [state, setState] = useState({ data: null, error: null });
  const wake = useRef(() => {});

  useEffect(() => {
    let ended = false;
    let wanted = false;
    let busy = false;
    let timer;
    async function read() {
      wanted = true;
      if (busy || ended) return;
      busy = true;
      wanted = false;
      clearTimeout(timer);
      const start = performance.now();
      const result = await call(path).then(
        (data) => ({ data, error: null }),
        (error) => ({ error }),
      );
      if (ended) return;
      setState((last) => ({ ...last, ...result }));
      await new Promise((rested) => setTimeout(rested, restAfter(performance.now() - start)));
      busy = false;
      const nextMs = result.error && !(result.error.status < 500) ? RETRY_MS : everyMs;
      if (wanted) read();
      else if (nextMs) timer = setTimeout(readIfVisible, nextMs);
    }
    const readIfVisible = () => document.hidden || read();

    wake.current = read;
    document.addEventListener('visibilitychange', readIfVisible);
    read();
    return () => {
      ended = true;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', readIfVisible);
    };
  }, [path, everyMs]);

  return { ...state, refresh: useCallback(() => wake.current(), []) };
}

/** Runs what a button does, and keeps whether it is under way and why it failed. */
export function useAction() {
  const [state, setState] = useState({ busy: false, error: null });
  async function run(act) {
    setState({ busy: true, error: null });
    const error = await act().then(
      () => null,
      (failure) => failure,
    );
    setState({ busy: false, error });
  }
  return { ...state, run };
}

function restAfter(tookMs) {
  return Math.min(RETRY_MS, Math.max(SHORTEST_REST_MS, tookMs * 4));
}
