export function chunk<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Map.groupBy, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Gives each item at most one of the `others`, in order: those equal by the first key, then the rest by the next. */
export function pairUp<T, Other extends T>(
  items: readonly T[],
  others: readonly Other[],
  keys: readonly ((item: T) => string)[],
): Map<T, Other> {
  const pairs = new Map<T, Other>();
  const free = new Set(others);
  for (const keyOf of keys) {
    const waiting = groupBy(free, keyOf);
    for (const item of items.filter((one) => !pairs.has(one))) {
      const other = waiting.get(keyOf(item))?.shift();
      if (other === undefined) continue;
      pairs.set(item, other);
      free.delete(other);
    }
  }
  return pairs;
}
