/** Waits for `work` to settle either way, for at most `ms`. False if the time ran out. */
export async function settlesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, ms, false);
  });
  try {
    return await Promise.race([Promise.allSettled([work]).then(() => true), late]);
  } finally {
    clearTimeout(timer);
  }
}

/** `AbortSignal.timeout` will not do: inside `any`, Node 20 can collect it before it fires. */
export function abortAfter(ms: number, signal?: AbortSignal): AbortSignal {
  const late = new AbortController();
  setTimeout(() => late.abort(new Error(`no answer in ${ms / 1000} s`)), ms).unref();
  return signal ? AbortSignal.any([signal, late.signal]) : late.signal;
}
