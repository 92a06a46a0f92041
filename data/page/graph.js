// The control-flow graph, in layers. An edge that passes a layer has a lane there, which takes room
// as a block does, so no edge crosses a block.

const GRAPH = { mostBlocks: 1000, mostLanes: 50000, character: 7.25, row: 16, pad: 8, gap: 14, rise: 44, columns: 56 };
let zoom = 1;

// Reverse postorder, in which only the edges that close loops point backward.
function orderNodes(nodes) {
  const order = [], seen = new Set();
  const visit = (node) => {
    if (seen.has(node)) return;
    seen.add(node);
    for (const next of node.block.successors) visit(nodes[next]);
    order.push(node);
  };
  nodes.forEach(visit);
  order.reverse().forEach((node, i) => (node.order = i));
  return order;
}

function blockNode(block) {
  const cut = (text) => (text.length > GRAPH.columns ? text.slice(0, GRAPH.columns - 3) + "..." : text);
  const rows = [block.address, ...block.instructions.map(
    ({ text, name }) => cut(name ? `${text}  ; ${name}` : text))];
  const columns = rows.reduce((most, row) => Math.max(most, row.length), 0);
  return { block, rows, rank: 0, above: [], width: columns * GRAPH.character + 2 * GRAPH.pad,
    height: rows.length * GRAPH.row + GRAPH.pad };
}

// Returns null if the graph is too large to draw.
function makeLayers(blocks) {
  if (blocks.length > GRAPH.mostBlocks) return null;
  const nodes = blocks.map(blockNode), edges = [], layers = [];
  for (const from of orderNodes(nodes))
    from.block.successors.forEach((next, way) => {
      const to = nodes[next], isBack = to.order <= from.order;
      if (!isBack) to.rank = Math.max(to.rank, from.rank + 1);
      edges.push({ from, to, isBack, lanes: [],
        style: !from.block.branches ? "faint" : way ? "untaken" : "taken" });
    });
  if (edges.reduce((sum, { from, to }) => sum + Math.abs(from.rank - to.rank), 0) > GRAPH.mostLanes)
    return null;
  const add = (node) => (layers[node.rank] ??= { nodes: [] }).nodes.push(node);
  nodes.forEach(add);
  for (const { from, to, isBack, lanes } of edges) {
    const [first, last] = isBack ? [to.rank, from.rank] : [from.rank + 1, to.rank - 1];
    for (let rank = first; rank <= last; rank++) {
      const before = lanes.at(-1) ?? (isBack ? null : from);
      lanes.push({ rank, width: 0, height: 0, above: before ? [before] : [], beside: before ? null : to });
      add(lanes.at(-1));
    }
    if (!isBack) to.above.push(lanes.at(-1) ?? from);
  }
  return { nodes, edges, layers };
}

// Each node goes under the mean of those above it. Neighbours that would overlap move as one run.
function placeLayer(layer) {
  const mean = (list) => list.reduce((sum, each) => sum + each.x, 0) / (list.length || 1);
  for (const node of layer.nodes) node.wish = node.beside ? node.beside.wish + 1 : mean(node.above);
  const runs = [];
  for (const node of layer.nodes.sort((a, b) => a.wish - b.wish)) {
    let run = { nodes: [node], width: node.width + GRAPH.gap };
    run.left = node.wish - run.width / 2;
    while (runs.length && runs.at(-1).left + runs.at(-1).width > run.left) {
      const before = runs.pop(), nodes = before.nodes.concat(run.nodes);
      const sum = before.left * before.nodes.length + (run.left - before.width) * run.nodes.length;
      run = { nodes, width: before.width + run.width, left: sum / nodes.length };
    }
    runs.push(run);
  }
  for (let { nodes, left } of runs)
    for (const node of nodes) {
      node.x = left + (node.width + GRAPH.gap) / 2;
      left += node.width + GRAPH.gap;
    }
}

function edgeShape({ from, to, isBack, lanes, style }, layers) {
  const top = (node) => layers[node.rank].top, bottom = (node) => layers[node.rank].bottom;
  const toward = (node, other) => node.x + Math.max(-node.width / 3, Math.min(node.width / 3, (other.x - node.x) / 5));
  const way = isBack ? [...lanes].reverse() : lanes, bend = GRAPH.rise / 2;
  let x = toward(from, way[0] ?? to), y = bottom(from), heading = 1;
  let path = `M${x} ${top(from) + from.height}V${y}`;
  const curveTo = (nextX, nextY, nextHeading) => {
    path += `C${x} ${y + heading * bend} ${nextX} ${nextY - nextHeading * bend} ${nextX} ${nextY}`;
    [x, y, heading] = [nextX, nextY, nextHeading];
  };
  for (const lane of way) {
    curveTo(lane.x, isBack ? bottom(lane) : top(lane), isBack ? -1 : 1);
    y = isBack ? top(lane) : bottom(lane);
    path += `V${y}`;
  }
  curveTo(toward(to, way.at(-1) ?? from), top(to) - 6, 1);
  return svg("g", { class: style }, svg("path", { d: path }),
    svg("path", { class: "arrow", d: `M${x - 3} ${y}h6l-3 5z` }));
}

function nodeShape(fn, { block, rows, rank, x, width, height }, layers) {
  const left = x - width / 2, top = layers[rank].top;
  return svg("a", { href: linkTo({ f: fn.address, at: block.address }), "data-at": block.address },
    svg("rect", { x: left, y: top, width, height, rx: 3 }),
    rows.map((row, i) => svg("text",
      { x: left + GRAPH.pad, y: top + (i + 1) * GRAPH.row, class: i ? undefined : "faint" }, row)));
}

function graphView(fn) {
  const blocks = bodyOf(fn).blocks, graph = blocks.length && makeLayers(blocks);
  if (!graph)
    return [functionHeading(fn), html("p", {}, `A graph of ${plural(blocks.length, "block")} is not drawn.`)];
  let y = GRAPH.rise / 2, left = 0, right = 0;
  for (const layer of graph.layers) {
    placeLayer(layer);
    layer.top = layer.bottom = y;
    for (const node of layer.nodes) {
      layer.bottom = Math.max(layer.bottom, y + node.height);
      left = Math.min(left, node.x - node.width / 2 - GRAPH.gap);
      right = Math.max(right, node.x + node.width / 2 + GRAPH.gap);
    }
    y = layer.bottom + GRAPH.rise;
  }
  return [functionHeading(fn), html("div", { class: "scroll" },
    svg("svg", { viewBox: `${left} 0 ${right - left} ${y}`, width: (right - left) * zoom, height: y * zoom },
      graph.edges.map((edge) => edgeShape(edge, graph.layers)),
      graph.nodes.map((node) => nodeShape(fn, node, graph.layers))))];
}
