// Where the nodes of the graph go.

const SPACING = 110; // between parts that no fact joins
const MOST_STRETCH = 1.6;
const FORCES = { idealEdgeLength: 110, nodeRepulsion: 400000, edgeElasticity: 100, nodeOverlap: 20, gravity: 20 };

function arrange(cy) {
  if (cy.nodes().empty()) return;
  const atOnce = { animate: false, fit: false };
  // Starting with neighbours side by side leaves fewer crossings than a random start.
  const order = new Map();
  const parts = cy.elements().components();
  for (const part of parts) {
    part.dfs({ roots: part.nodes()[0], visit: (node) => void order.set(node, order.size) });
  }
  cy.layout({ name: "circle", ...atOnce, sort: (a, b) => order.get(a) - order.get(b) }).run();
  // A step takes quadratic time, so a larger graph cools in fewer steps.
  const coolingFactor = 1 - Math.max(0.01, order.size / 10000);
  cy.layout({ name: "cose", ...atOnce, ...FORCES, coolingFactor }).run();
  const { width, height } = usableSize(cy);
  const shape = width > 0 && height > 0 ? width / height : 1; // a hidden notebook cell has no size yet
  pack(
    parts.map((part) => layFlat(part.nodes())),
    shape,
  );
  stretch(cy.nodes(), shape);
}

/** The panel without the margin that the outermost names need. */
function usableSize(cy) {
  return { width: cy.width() - 130, height: cy.height() - 70 };
}

const extentOf = (nodes) => nodes.boundingBox({ includeLabels: false });

/** Turns a part so that its longest axis runs across, as names do. */
function layFlat(nodes) {
  const { x1, y1, w, h } = extentOf(nodes);
  const offset = (node) => ({ x: node.position("x") - x1 - w / 2, y: node.position("y") - y1 - h / 2 });
  const sum = (term) => nodes.reduce((total, node) => total + term(offset(node)), 0);
  const angle =
    Math.atan2(
      sum(({ x, y }) => 2 * x * y),
      sum(({ x, y }) => x * x - y * y),
    ) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return nodes.positions((node) => {
    const { x, y } = offset(node);
    return { x: x * cos + y * sin, y: y * cos - x * sin };
  });
}

/** Sets the parts in rows, of the length that lets a panel of this shape show them largest. */
function pack(parts, shape) {
  const boxes = parts.map((nodes) => ({ nodes, ...extentOf(nodes) })).sort((a, b) => b.h - a.h);
  const widest = Math.max(...boxes.map((box) => box.w));
  const trials = Array.from({ length: 40 }, (_, step) => inRows(boxes, widest * 1.1 ** step));
  const size = ({ width, height }) => Math.max(width, height * shape);
  const { shifts } = trials.reduce((best, trial) => (size(trial) < size(best) ? trial : best));
  boxes.forEach((box, index) => box.nodes.shift(shifts[index]));
}

function inRows(boxes, longest) {
  let [x, y, width, height] = [0, 0, 0, 0];
  const shifts = boxes.map((box) => {
    if (x + box.w > longest) [x, y] = [0, height + SPACING];
    const shift = { x: x - box.x1, y: y - box.y1 };
    [width, height] = [Math.max(width, x + box.w), Math.max(height, y + box.h)];
    x += box.w + 1.5 * SPACING;
    return shift;
  });
  return { shifts, width, height };
}

function stretch(nodes, shape) {
  const { w, h } = extentOf(nodes);
  const [across, down] = [(shape * h) / w, w / (shape * h)].map((factor) =>
    Math.min(MOST_STRETCH, Math.max(1, factor)),
  );
  nodes.positions((node) => ({ x: node.position("x") * across, y: node.position("y") * down }));
}
