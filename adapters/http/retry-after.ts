/** The wait that a Retry-After header asks for, as seconds or as a date. Null if it asks for none. */
export function retryAfterMs(header: string | null | undefined): number | null {
  const text = header ?? '';
  const ms = /^[\d.]+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return ms >= 0 && Number.isFinite(ms) ? ms : null;
}
