import { Unavailable } from '../core/errors.ts';

/** A driver that is reconnecting holds its queries, and a probe must answer all the same. */
export async function withinTime<T>(answer: Promise<T>, limitMs: number): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_resolve, reject) => {
    const message = `Postgres or Redis did not answer within ${limitMs / 1000} s.`;
    timer = setTimeout(() => reject(new Unavailable(message)), limitMs);
  });
  try {
    return await Promise.race([answer, late]);
  } finally {
    clearTimeout(timer);
  }
}
