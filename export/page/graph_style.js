// How the graph looks. As on a map, names keep their size at any zoom, and those without room wait for a closer view.

const TYPE_COLOURS = ["#4c72e8", "#1f9e7a", "#e08a1e", "#a860d4", "#d9587b", "#2a9fc4", "#8c9a24", "#b0704a"];
const UNTYPED_COLOUR = "#7f8aa3";
const USUAL_TYPES = new Map([
  ["PER", "person"],
  ["GPE", "place"],
  ["ORG", "organisation"],
  ["STRING", "other"],
  ["VALUE", "age or date"],
]);
const FONT_SIZE = 12;
const LONGEST_NAME = 26; // characters drawn; the list and the evidence panel have the whole name
const SIDES = { below: [0, 1], above: [0, -1], right: [1, 0], left: [-1, 0] };

const pageStyle = getComputedStyle(document.body);
const ruler = make("canvas", {}).getContext("2d");
ruler.font = `600 ${FONT_SIZE}px ${pageStyle.fontFamily}`;

/** A colour for each of these types. The usual ones have the same colour in every document. */
function typeColours(types) {
  const own = [...new Set(types)].filter(Boolean).sort();
  const order = [...new Set([...(own.some((type) => USUAL_TYPES.has(type)) ? USUAL_TYPES.keys() : []), ...own])];
  const colours = order.map((type, index) => [type, TYPE_COLOURS[index % TYPE_COLOURS.length]]);
  return new Map(colours.filter(([type]) => own.includes(type)));
}

function shortened(name) {
  const characters = [...name.replace(/\s+/g, " ")];
  return characters.length > LONGEST_NAME ? `${characters.slice(0, LONGEST_NAME - 1).join("")}…` : characters.join("");
}

/** In pixels: larger for more facts, and shrinking less than the distances as the view widens. */
function diameter(node, zoom) {
  return Math.min(44, 12 + 7 * Math.sqrt(node.degree())) * Math.sqrt(zoom);
}

/** Whether the view is close enough for every arrow to carry its relation. */
function showsRelations(cy) {
  return cy.zoom() >= (cy.edges().length <= 40 ? 0.35 : 0.6);
}

/** Gives room to the names of the selection first, then to those with the most facts. */
function placeNames(cy) {
  const rank = (node) => (node.hasClass("chosen") ? 2e6 : node.hasClass("near") ? 1e6 : 0) + node.degree();
  const nodes = cy.nodes().not(".hidden");
  const taken = [];
  for (const node of nodes.sort((a, b) => rank(b) - rank(a))) {
    const dot = { ...node.renderedPosition(), w: 8, h: 8 };
    const isFree = (box) => !taken.some((other) => overlap(box, other));
    const place = isFree(dot) || node.hasClass("near") ? placesForName(node, cy).find(isFree) : undefined;
    if (place) taken.push(place, dot);
    for (const side of Object.keys(SIDES)) node.toggleClass(side, side === place?.side);
    node.toggleClass("crowded", !place);
  }
}

/** The boxes beside a node that its name could take, those furthest from its arrows first. */
function placesForName(node, cy) {
  const { x, y } = node.renderedPosition();
  const [w, h] = [ruler.measureText(node.data("name")).width + 6, FONT_SIZE + 5];
  const gap = diameter(node, cy.zoom()) + 2;
  const arrows = node
    .neighborhood("node")
    .map((other) => Math.atan2(other.renderedPosition("y") - y, other.renderedPosition("x") - x));
  const places = Object.entries(SIDES).map(([side, [across, down]]) => {
    const nearest = Math.max(-1, ...arrows.map((angle) => across * Math.cos(angle) + down * Math.sin(angle)));
    // Above or below, a name's width also crosses the slanting arrows.
    const cost = down ? nearest + 0.5 : Math.max(0.55, nearest);
    return { side, cost, x: x + (across * (gap + w)) / 2, y: y + (down * (gap + h)) / 2, w, h };
  });
  const inPanel = (place) => place.x === x || Math.abs(place.x - cy.width() / 2) < (cy.width() - w) / 2;
  return places.filter(inPanel).sort((a, b) => a.cost - b.cost);
}

function overlap(a, b) {
  return 2 * Math.abs(a.x - b.x) < a.w + b.w && 2 * Math.abs(a.y - b.y) < a.h + b.h;
}

function graphStyle(cy) {
  const colour = (name) => pageStyle.getPropertyValue(`--${name}`).trim();
  const line = (name) => ({ "line-color": colour(name), "target-arrow-color": colour(name) });
  const pixel = 1 / cy.zoom();
  const size = (node) => diameter(node, cy.zoom()) * pixel;
  const text = {
    "font-family": pageStyle.fontFamily,
    "text-outline-color": colour("panel"),
    "text-outline-width": 2.5 * pixel,
    "text-events": "yes",
  };
  const rules = {
    node: {
      ...text,
      label: "data(name)",
      color: colour("ink"),
      "font-size": FONT_SIZE * pixel,
      "font-weight": 600,
      "z-index": 1,
      "background-color": "data(colour)",
      width: size,
      height: size,
    },
    edge: {
      ...text,
      ...line("edge"),
      label: showsRelations(cy) ? "data(name)" : "",
      color: colour("quiet"),
      "font-size": (FONT_SIZE - 1) * pixel,
      "text-rotation": "autorotate",
      "curve-style": "bezier",
      width: (showsRelations(cy) ? 1.4 : 0.8) * pixel,
      "target-arrow-shape": "triangle",
      "arrow-scale": showsRelations(cy) ? 0.95 * pixel : 1.2,
    },
    ".below": { "text-valign": "bottom", "text-margin-y": 3 * pixel },
    ".above": { "text-valign": "top", "text-margin-y": -3 * pixel },
    ".right": { "text-valign": "center", "text-halign": "right", "text-margin-x": 4 * pixel },
    ".left": { "text-valign": "center", "text-halign": "left", "text-margin-x": -4 * pixel },
    ".crowded": { label: "", "background-opacity": 0.35, "z-index": 0 },
    ".far": { opacity: 0.75 },
    "edge.near": { ...line("accent"), color: colour("accent"), "z-index": 1 },
    "edge.chosen": { label: "data(name)", width: 2.6 * pixel, "font-weight": 600 },
    "node.near": { "z-index": 2 },
    "node.chosen": { "border-width": 3 * pixel, "border-color": colour("ink") },
    ".hidden": { display: "none" },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
