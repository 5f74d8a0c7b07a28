// Where the nodes of the graph go.

const PANEL_SHAPE = 1.4; // width over height
const FORCES = { idealEdgeLength: 110, nodeRepulsion: 400000, edgeElasticity: 100, nodeOverlap: 20, gravity: 20 };

function arrange(cy) {
  if (cy.nodes().empty()) return;
  const atOnce = { animate: false, fit: false };
  // Starting with neighbours side by side leaves fewer crossings than a random start.
  const order = new Map();
  for (const part of cy.elements().components()) {
    part.dfs({ roots: part.nodes()[0], visit: (node) => void order.set(node, order.size) });
  }
  cy.layout({ name: "circle", ...atOnce, sort: (a, b) => order.get(a) - order.get(b) }).run();
  // A step takes quadratic time, so a larger graph cools in fewer steps.
  const coolingFactor = 1 - Math.max(0.01, order.size / 10000);
  cy.layout({ name: "cose", ...atOnce, ...FORCES, coolingFactor, componentSpacing: 90 }).run();
  widen(cy.nodes());
}

/** Names run across, and so does the panel: the picture is turned and stretched to match. */
function widen(nodes) {
  const { w, h } = nodes.boundingBox({ includeLabels: false });
  const stretch = Math.min(1.5, Math.max(1, (PANEL_SHAPE * Math.min(w, h)) / Math.max(w, h)));
  nodes.positions((node) => {
    const { x, y } = node.position();
    return w < h ? { x: y * stretch, y: x } : { x: x * stretch, y };
  });
}
