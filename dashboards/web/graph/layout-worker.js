// A large graph takes seconds to lay out, so that happens off the page's thread.
import dagre from '/libraries/dagre.js';
import { simplifyEdges } from './simplify.js';

const NODE = { width: 184, height: 48 };
const JUNCTION = { width: 1, height: 1 };
const GAP = 14;
const MARGIN = 16;
/** Past this many edges, dagre's best ranking takes too long. */
const MANY_EDGES = 300;

addEventListener('message', ({ data: { needsOf, roomWidth } }) => postMessage(layOut(needsOf, roomWidth)));

function layOut(needsOf, roomWidth) {
  const { size, edges } = simplifyEdges(needsOf);
  const linked = new Set(edges.flat());
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: 'LR',
    ranker: edges.length > MANY_EDGES ? 'tight-tree' : 'network-simplex',
    nodesep: GAP,
    edgesep: 6,
    ranksep: 44,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (let node = 0; node < size; node++) {
    if (linked.has(node)) graph.setNode(`${node}`, { ...(node < needsOf.length ? NODE : JUNCTION) });
  }
  for (const [from, to] of edges) graph.setEdge(`${from}`, `${to}`, {});
  if (edges.length > 0) dagre.layout(graph);

  // Tasks without an edge would make one long column, so they fill a grid underneath.
  const { width = 0, height = MARGIN } = graph.graph();
  const columns = Math.max(
    1,
    Math.floor((Math.max(width, roomWidth) - MARGIN * 2 + GAP) / (NODE.width + GAP)),
  );
  let loose = 0;
  const nodes = needsOf.map((_needs, task) => {
    const placed = graph.node(`${task}`);
    if (placed) return { x: placed.x - NODE.width / 2, y: placed.y - NODE.height / 2, ...NODE };
    const [column, row] = [loose % columns, Math.floor(loose++ / columns)];
    return { x: MARGIN + column * (NODE.width + GAP), y: height + row * (NODE.height + GAP), ...NODE };
  });
  return {
    nodes,
    edges: edges.map(([from, to]) => ({ from, to, path: drawEdge(graph, `${from}`, `${to}`) })),
    width: Math.max(width, ...nodes.map(({ x }) => x + NODE.width + MARGIN)),
    height: Math.max(height, ...nodes.map(({ y }) => y + NODE.height + MARGIN)),
  };
}

/** Leaves one node's right side and enters the other's left, running level through the ranks between. */
function drawEdge(graph, from, to) {
  const [start, end] = [graph.node(from), graph.node(to)];
  const ranksBetween = graph
    .edge(from, to)
    .points.slice(1, -1)
    .filter((_point, index) => index % 2 === 1);
  let last = { x: start.x + start.width / 2, y: start.y };
  let path = `M${last.x} ${last.y}`;
  for (const { x, y, width } of [...ranksBetween, end]) {
    const reach =
      width === undefined ? Math.min(NODE.width / 2, (x - last.x) / 1.4, (end.x - x) / 2) : width / 2;
    const middle = (last.x + x - reach) / 2;
    path += `C${middle} ${last.y} ${middle} ${y} ${x - reach} ${y}`;
    last = { x: x + reach, y };
    if (width === undefined) path += `H${last.x}`;
  }
  return path;
}
