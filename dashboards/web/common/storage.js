// A browser may forbid storage or run out of it, and the pages work without.

export function recall(key, lifetime = 'localStorage') {
  try {
    return JSON.parse(window[lifetime].getItem(`specmill.${key}`));
  } catch {
    return null;
  }
}

export function remember(key, value, lifetime = 'localStorage') {
  try {
    window[lifetime].setItem(`specmill.${key}`, JSON.stringify(value));
  } catch {}
}
