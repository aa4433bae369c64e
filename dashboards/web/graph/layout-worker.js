// A large graph takes seconds to lay out, so that happens off the page's thread.
import dagre from '/libraries/dagre.js';
import { simplifyEdges } from './simplify.js';

const NODE = { width: 184, height: 48 };
const JUNCTION = { width: 1, height: 1 };
const GAP = 14;
const EDGE_GAP = 6;
const MARGIN = 16;
/** Past this many edges, dagre's best ranking takes too long. */
const MANY_EDGES = 300;
const TALL = 900;

addEventListener('message', ({ data: { needsOf, roomWidth } }) => postMessage(layOut(needsOf, roomWidth)));

function layOut(needsOf, roomWidth) {
  const { size, edges } = simplifyEdges(needsOf);
  const linked = new Set(edges.flat());
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: 'LR',
    ranker: edges.length > MANY_EDGES ? 'tight-tree' : 'network-simplex',
    nodesep: GAP,
    edgesep: EDGE_GAP,
    ranksep: 44,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (let node = 0; node < size; node++) {
    if (linked.has(node)) graph.setNode(`${node}`, { ...(node < needsOf.length ? NODE : JUNCTION) });
  }
  for (const [from, to] of edges) graph.setEdge(`${from}`, `${to}`, {});
  if (edges.length > 0) dagre.layout(graph);
  if (graph.graph().height > TALL) packRanks(graph);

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

/** Dagre keeps chains straight, which leaves a large graph mostly empty. This closes each rank's gaps. */
function packRanks(graph) {
  const boxes = [
    ...graph.nodes().map((node) => graph.node(node)),
    ...graph.edges().flatMap((edge) => listCrossings(graph.edge(edge))),
  ];
  const ranks = new Map();
  for (const box of boxes) ranks.set(box.x, [...(ranks.get(box.x) ?? []), box]);
  const roomFor = ({ height }) => (height ? height + GAP : EDGE_GAP);
  const heightOf = (rank) => rank.reduce((sum, box) => sum + roomFor(box), 0);
  const height = Math.max(...[...ranks.values()].map(heightOf)) + MARGIN * 2;
  for (const rank of ranks.values()) {
    let top = (height - heightOf(rank)) / 2;
    for (const box of rank.sort((a, b) => a.y - b.y)) {
      box.y = top + roomFor(box) / 2;
      top += roomFor(box);
    }
  }
  graph.graph().height = height;
}

/** Where an edge passes through a rank. Dagre's other points lie between ranks. */
function listCrossings({ points }) {
  return points.slice(1, -1).filter((_point, index) => index % 2 === 1);
}

/** Leaves one node's right side and enters the other's left, running level through the ranks between. */
function drawEdge(graph, from, to) {
  const [start, end] = [graph.node(from), graph.node(to)];
  const ranksBetween = listCrossings(graph.edge(from, to));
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
