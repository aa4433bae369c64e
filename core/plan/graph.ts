/** Dependencies on ids that are not in the list are ignored throughout. */
export interface GraphNode {
  id: string;
  dependsOn: readonly string[];
}

const RANKS_PER_STEP = 16;

/**
 * The given order, with each task put off until just after the last one that it waits for.
 * Tasks on or behind a cycle are left out.
 */
export function topologicalOrder<T extends GraphNode>(tasks: readonly T[]): T[] {
  const known = new Set(tasks.map((task) => task.id));
  const placed = new Set<string>();
  const waiters = new Map<string, { task: T; unmet: number }[]>();
  const order: T[] = [];
  for (const task of tasks) {
    const unmet = task.dependsOn.filter((id) => known.has(id) && !placed.has(id));
    const waiter = { task, unmet: unmet.length };
    for (const id of unmet) {
      if (!waiters.get(id)?.push(waiter)) waiters.set(id, [waiter]);
    }
    const ready = unmet.length === 0 ? [task] : [];
    for (const next of ready) {
      order.push(next);
      placed.add(next.id);
      for (const other of waiters.get(next.id) ?? []) if (--other.unmet === 0) ready.push(other.task);
    }
  }
  return order;
}

/** One cycle, in which each id depends on the next and the last repeats the first. */
export function findCycle(tasks: readonly GraphNode[]): string[] | null {
  const stuck = new Map(tasks.map((task) => [task.id, task]));
  for (const task of topologicalOrder(tasks)) stuck.delete(task.id);
  const walked = new Map<string, number>();
  let [id] = stuck.keys();
  while (id !== undefined && !walked.has(id)) {
    walked.set(id, walked.size);
    id = stuck.get(id)?.dependsOn.find((next) => stuck.has(next));
  }
  return id === undefined ? null : [...[...walked.keys()].slice(walked.get(id)), id];
}

/**
 * The order in which to start tasks, highest first: by the longest path from each to the end, and then by how
 * many tasks wait for it directly. This is the list scheduling known as CP/MISF.
 */
export function ranks(tasks: readonly GraphNode[]): Map<string, number> {
  const ahead = new Map(tasks.map((task) => [task.id, { path: 0, waiters: 0 }]));
  for (const task of topologicalOrder(tasks).reverse()) {
    const path = (ahead.get(task.id)?.path ?? 0) + 1;
    for (const needed of task.dependsOn.flatMap((id) => ahead.get(id) ?? [])) {
      needed.path = Math.max(needed.path, path);
      needed.waiters = Math.min(needed.waiters + 1, RANKS_PER_STEP - 1);
    }
  }
  return new Map([...ahead].map(([id, { path, waiters }]) => [id, 1 + path * RANKS_PER_STEP + waiters]));
}

/** The ids along a longest path, first task first. */
export function criticalPath(tasks: readonly GraphNode[]): string[] {
  const depthOf = depths(tasks);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const path: string[] = [];
  let choices: readonly string[] = [...depthOf.keys()];
  for (let depth = largest(depthOf.values()); depth > 0; depth--) {
    const id = choices.find((choice) => depthOf.get(choice) === depth) ?? '';
    path.push(id);
    choices = byId.get(id)?.dependsOn ?? [];
  }
  return path.reverse();
}

/** The most tasks that run at once if each starts as soon as it can and all take equally long. */
export function peakWidth(tasks: readonly GraphNode[]): number {
  const counts = new Map<number, number>();
  for (const depth of depths(tasks).values()) counts.set(depth, (counts.get(depth) ?? 0) + 1);
  return largest(counts.values());
}

/** Drops each dependency that another one implies. A bit per pair: 12 MB for 10,000 tasks. */
export function transitiveReduction<T extends GraphNode>(tasks: readonly T[]): T[] {
  const order = topologicalOrder(tasks);
  const position = new Map(order.map((task, index) => [task.id, index]));
  const ancestors: bigint[] = [];
  const needed = new Map<string, string[]>();
  for (const task of order) {
    const latestFirst = task.dependsOn.flatMap((id) => position.get(id) ?? []).sort((a, b) => b - a);
    const kept = new Set<number | undefined>();
    let reached = 0n;
    for (const index of latestFirst) {
      if (BigInt.asUintN(1, reached >> BigInt(index))) continue;
      kept.add(index);
      reached |= (ancestors[index] ?? 0n) | (1n << BigInt(index));
    }
    ancestors.push(reached);
    needed.set(
      task.id,
      task.dependsOn.filter((id) => kept.delete(position.get(id))),
    );
  }
  return tasks.map((task) => ({ ...task, dependsOn: needed.get(task.id) ?? task.dependsOn }));
}

/** Drops tasks, and makes their dependents wait for what they waited for. */
export function withoutTasks<T extends GraphNode>(tasks: readonly T[], ids: Iterable<string>): T[] {
  const dropped = new Set(ids);
  const inherited = new Map<string, string[]>();
  const bypass = (task: T): string[] => {
    const [only, second] = task.dependsOn;
    // Sharing the list keeps a long chain of dropped tasks linear.
    if (only !== undefined && second === undefined) return inherited.get(only) ?? [only];
    return [...new Set(task.dependsOn.flatMap((id) => inherited.get(id) ?? id))];
  };
  for (const task of topologicalOrder(tasks)) if (dropped.has(task.id)) inherited.set(task.id, bypass(task));
  return tasks.filter((task) => !dropped.has(task.id)).map((task) => ({ ...task, dependsOn: bypass(task) }));
}

function depths(tasks: readonly GraphNode[]): Map<string, number> {
  const depthOf = new Map<string, number>();
  for (const task of topologicalOrder(tasks)) {
    depthOf.set(task.id, largest(task.dependsOn.map((id) => depthOf.get(id) ?? 0)) + 1);
  }
  return depthOf;
}

function largest(values: Iterable<number>): number {
  let most = 0;
  for (const value of values) most = Math.max(most, value);
  return most;
}
