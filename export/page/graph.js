// The graph, drawn by Cytoscape.js. As on a map, names keep their size at any zoom, and those without room wait for it.

const TYPE_COLOURS = ["#4c72e8", "#1f9e7a", "#e08a1e", "#a860d4", "#d9587b", "#2a9fc4", "#8c9a24", "#b0704a"];
const USUAL_TYPES = ["PER", "GPE", "ORG", "STRING", "VALUE"];
const FONT_SIZE = 13;
const LONGEST_NAME = 26; // characters drawn; the list and the evidence panel have the whole name
const EDGE_LABEL_ZOOM = 0.6;
const MOST_FOR_FORCES = 500; // nodes: the force layout's time is quadratic
const PADDING = 36;

class Graph {
  constructor(container, legend, { onFact, onEntity, onBackground }) {
    this.legend = legend;
    this.cy = cytoscape({ container, minZoom: 0.01, maxZoom: 3, boxSelectionEnabled: false, autounselectify: true });
    this.cy.on("tap", ({ target }) => {
      if (target === this.cy) onBackground();
      else (target.isEdge() ? onFact : onEntity)(target.scratch("item"));
    });
    this.cy.on("mouseover mouseout", "*", ({ type }) => (container.style.cursor = type === "mouseover" ? "pointer" : ""));
    this.cy.on("zoom dragfree", () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.relabel(), 60);
    });
    new ResizeObserver(() => this.fit()).observe(container); // a notebook may lay out the frame after it has loaded
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.relabel());
    container.addEventListener("keydown", (event) => this.move(event));
  }

  /** Gives each type of a document its colour. */
  load(entities) {
    const types = [...new Set(entities.map((entity) => entity.type))].filter(Boolean).sort();
    const order = [...new Set([...(types.some((type) => USUAL_TYPES.includes(type)) ? USUAL_TYPES : []), ...types])];
    this.colours = new Map(types.map((type) => [type, TYPE_COLOURS[order.indexOf(type) % TYPE_COLOURS.length]]));
    const key = ([type, colour]) => make("li", {}, make("i", { style: `background: ${colour}` }), type);
    fill(this.legend, [...this.colours].map(key));
  }

  /** Lays out these facts afresh. */
  draw(facts) {
    const entities = [...new Set(facts.flatMap((fact) => [fact.subject, fact.object]))];
    const nodes = entities.map((entity) => ({
      data: { id: `n${entity.index}`, name: shortened(entity.name), colour: this.colours.get(entity.type) ?? "#7f8aa3" },
      scratch: { item: entity },
    }));
    const edges = facts.map((fact) => ({
      data: { id: `e${fact.index}`, source: `n${fact.subject.index}`, target: `n${fact.object.index}`, name: shortened(fact.phrase) },
      scratch: { item: fact },
    }));
    this.cy.elements().remove();
    this.cy.add([...nodes, ...edges]);
    this.cy.nodes().forEach((node) => void node.data("size", Math.min(44, 12 + 7 * Math.sqrt(node.degree()))));
    this.restyle(1);
    this.arrange();
  }

  arrange() {
    const { cy } = this;
    const fixed = { animate: false, fit: false };
    if (cy.nodes().length > MOST_FOR_FORCES) {
      cy.layout({ name: "grid", ...fixed, condense: true, avoidOverlapPadding: 120 }).run();
      return;
    }
    // A fixed start, with neighbours side by side, makes the picture the same every time.
    const order = new Map();
    cy.elements().components().forEach((part) => part.dfs({ roots: part.nodes()[0], visit: (node) => void order.set(node, order.size) }));
    cy.layout({ name: "circle", ...fixed, sort: (a, b) => order.get(a) - order.get(b) }).run();
    const forces = { idealEdgeLength: 110, nodeRepulsion: 400000, edgeElasticity: 100, nodeOverlap: 20, gravity: 20 };
    cy.layout({ name: "cose", ...fixed, ...forces, componentSpacing: 90 }).run();
  }

  /** Hides, without moving anything, all but these facts and their entities. */
  show(facts) {
    const shown = new Set(facts.flatMap((fact) => [fact, fact.subject, fact.object]));
    this.cy.batch(() => this.cy.elements().forEach((item) => void item.toggleClass("hidden", !shown.has(item.scratch("item")))));
    this.relabel();
  }

  selectFact(fact) {
    const edge = this.cy.getElementById(`e${fact.index}`);
    this.select(edge, edge.union(edge.connectedNodes()));
  }

  selectEntity(entity) {
    const node = this.cy.getElementById(`n${entity.index}`);
    const edges = node.connectedEdges().not(".hidden");
    this.select(node, edges.union(edges.connectedNodes()));
  }

  select(chosen, near) {
    const { cy } = this;
    cy.batch(() => {
      cy.elements().removeClass("chosen near").toggleClass("far", Boolean(chosen));
      chosen?.addClass("chosen");
      near?.removeClass("far").addClass("near");
    });
    if (near) {
      const [box, view] = [near.boundingBox({ includeLabels: false }), cy.extent()];
      const inView = box.x1 > view.x1 && box.x2 < view.x2 && box.y1 > view.y1 && box.y2 < view.y2;
      if (!inView || cy.zoom() < EDGE_LABEL_ZOOM) this.fit(near, Math.max(0.8, cy.zoom()));
    }
    this.relabel();
  }

  fit(elements = this.cy.elements().not(".hidden"), closest = 1.2) {
    const { cy } = this;
    cy.resize();
    if (elements.empty()) return;
    const box = elements.boundingBox({ includeLabels: false });
    cy.zoom(Math.min(closest, (cy.width() - 4 * PADDING) / box.w, (cy.height() - 2 * PADDING) / box.h));
    cy.pan({ x: (cy.width() - cy.zoom() * (box.x1 + box.x2)) / 2, y: (cy.height() - cy.zoom() * (box.y1 + box.y2)) / 2 });
    this.relabel();
  }

  zoom(factor) {
    const { cy } = this;
    cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  move(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const pan = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    const factor = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[event.key];
    if (pan) this.cy.panBy({ x: pan[0], y: pan[1] });
    else if (factor) this.zoom(factor);
    else if (event.key === "0") this.fit();
    else return;
    event.preventDefault();
  }

  /** Gives room to the names of the selection first, then to those with the most facts. */
  relabel() {
    const { cy } = this;
    const rank = (node) => (node.hasClass("chosen") ? 2e6 : node.hasClass("near") ? 1e6 : 0) + node.degree();
    const taken = [];
    cy.batch(() => {
      for (const node of cy.nodes().not(".hidden").sort((a, b) => rank(b) - rank(a))) {
        const { x, y } = node.renderedPosition();
        const reach = textWidth(node.data("name")) / 2 + 4;
        const crowded = taken.some((other) => Math.abs(other.x - x) < other.reach + reach && Math.abs(other.y - y) < 1.7 * FONT_SIZE);
        if (!crowded) taken.push({ x, y, reach });
        node.toggleClass("crowded", crowded);
      }
    });
    this.restyle(cy.zoom());
  }

  restyle(zoom) {
    const page = getComputedStyle(document.body);
    const [ink, quiet, panel, edge, accent] = ["ink", "quiet", "panel", "edge", "accent"].map((name) => page.getPropertyValue(`--${name}`).trim());
    const pixel = 1 / zoom;
    const size = (node) => node.data("size") * Math.max(1, Math.sqrt(pixel));
    const text = { "font-family": page.fontFamily, "text-outline-color": panel, "text-outline-width": 2.5 * pixel };
    const rules = {
      node: {
        ...text, label: "data(name)", color: ink, "font-size": FONT_SIZE * pixel, "font-weight": 600,
        "text-valign": "bottom", "text-margin-y": 3 * pixel, "text-events": "yes", "z-index": 1,
        "background-color": "data(colour)", width: size, height: size,
      },
      edge: {
        ...text, label: zoom < EDGE_LABEL_ZOOM ? "" : "data(name)", color: quiet, "font-size": (FONT_SIZE - 2) * pixel,
        "text-rotation": "autorotate", "text-events": "yes", "curve-style": "bezier", width: 1.4 * pixel,
        "line-color": edge, "target-arrow-color": edge, "target-arrow-shape": "triangle", "arrow-scale": 1.1,
      },
      ".crowded": { label: "", "z-index": 0 },
      ".far": { opacity: 0.55 },
      "edge.near": { color: accent, "line-color": accent, "target-arrow-color": accent, "z-index": 1 },
      "edge.chosen": { label: "data(name)", width: 2.6 * pixel, "font-weight": 600 },
      "node.near": { "z-index": 2 },
      "node.chosen": { "border-width": 3 * pixel, "border-color": ink },
      ".hidden": { display: "none" },
    };
    this.cy.style(Object.entries(rules).map(([selector, style]) => ({ selector, style })));
  }
}

function shortened(name) {
  const characters = [...name.replace(/\s+/g, " ")];
  return characters.length > LONGEST_NAME ? `${characters.slice(0, LONGEST_NAME - 1).join("")}…` : characters.join("");
}

const ruler = make("canvas", {}).getContext("2d");
ruler.font = `600 ${FONT_SIZE}px ${getComputedStyle(document.body).fontFamily}`;
const textWidth = (text) => ruler.measureText(text).width;
