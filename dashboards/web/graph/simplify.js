/** Fewer shared edges than this are easier to read as they are. */
const BUNDLE_EDGES = 9;

/**
 * The edges worth drawing. One that a longer path implies is left out, and where many tasks need the
 * same many tasks, as a phase does, the edges meet in one junction. Tasks are numbered from 0, and
 * junctions go on from the last task.
 */
export function simplifyEdges(needsOf) {
  const groups = new Map();
  for (const [task, needs] of dropImplied(needsOf).entries()) {
    const key = needs.join();
    if (!groups.has(key)) groups.set(key, { needs, tasks: [] });
    groups.get(key).tasks.push(task);
  }

  let size = needsOf.length;
  const edges = [...groups.values()].flatMap(({ needs, tasks }) => {
    const bundled = Math.min(needs.length, tasks.length) > 1 && needs.length * tasks.length >= BUNDLE_EDGES;
    if (!bundled) return needs.flatMap((from) => tasks.map((to) => [from, to]));
    const junction = size++;
    return [...needs.map((from) => [from, junction]), ...tasks.map((to) => [junction, to])];
  });
  return { size, edges };
}

/** The drawn edges that join each task of a path to the next, directly or through a junction. */
export function findEdgesAlong(path, edges, taskCount) {
  const nextOf = new Map(path.map((task, place) => [task, path[place + 1]]));
  const onPath = edges.filter(({ from, to }) => nextOf.has(from) || nextOf.has(to));
  const findExit = (junction, task) => onPath.find(({ from, to }) => from === junction && to === task);
  return onPath.flatMap((edge) => {
    const next = nextOf.get(edge.from);
    if (edge.to === next) return [edge];
    const exit = edge.to >= taskCount && findExit(edge.to, next);
    return exit ? [edge, exit] : [];
  });
}

function dropImplied(needsOf) {
  const bit = (task) => 1n << BigInt(task);
  const ancestors = [];
  const direct = [];
  for (const task of sortByNeeds(needsOf)) {
    const implied = needsOf[task].reduce((set, need) => set | ancestors[need], 0n);
    direct[task] = needsOf[task].filter((need) => !(implied & bit(need))).sort((a, b) => a - b);
    ancestors[task] = direct[task].reduce((set, need) => set | bit(need), implied);
  }
  return direct;
}

function sortByNeeds(needsOf) {
  const unmet = needsOf.map((needs) => needs.length);
  const dependents = needsOf.map(() => []);
  for (const [task, needs] of needsOf.entries()) for (const need of needs) dependents[need].push(task);
  const order = [...needsOf.keys()].filter((task) => unmet[task] === 0);
  for (const task of order) for (const next of dependents[task]) if (--unmet[next] === 0) order.push(next);
  return order;
}
