// The graph, drawn by Cytoscape.js: what is in it, what is selected, and what is in view.

class Graph {
  constructor(container, legend, { onFact, onEntity, onBackground }) {
    this.legend = legend;
    this.cy = cytoscape({ container, minZoom: 0.01, maxZoom: 3, boxSelectionEnabled: false, autounselectify: true });
    this.cy.on("tap", ({ target }) => {
      if (target === this.cy) onBackground();
      else (target.isEdge() ? onFact : onEntity)(target.scratch("item"));
    });
    this.cy.on(
      "mouseover mouseout",
      "*",
      ({ type }) => (container.style.cursor = type === "mouseover" ? "pointer" : ""),
    );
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
    this.colours = typeColours(entities.map((entity) => entity.type));
    const key = ([type, colour]) =>
      make("li", {}, make("i", { style: `background: ${colour}` }), USUAL_TYPES.get(type) ?? type);
    fill(this.legend, [...this.colours].map(key));
  }

  /** Lays out these facts afresh. */
  draw(facts) {
    const nodes = entitiesOf(facts).map((entity) => ({
      data: {
        id: `n${entity.index}`,
        name: shortened(entity.name),
        colour: this.colours.get(entity.type) ?? UNTYPED_COLOUR,
      },
      scratch: { item: entity },
    }));
    const edges = facts.map((fact) => ({
      data: {
        id: `e${fact.index}`,
        source: `n${fact.subject.index}`,
        target: `n${fact.object.index}`,
        name: shortened(fact.phrase),
      },
      scratch: { item: fact },
    }));
    this.cy.elements().remove();
    this.cy.zoom(1); // the layout takes the nodes' sizes into account
    this.cy.add([...nodes, ...edges]);
    this.cy.style(graphStyle(this.cy));
    arrange(this.cy);
  }

  /** Hides, without moving anything, all but these facts and their entities. */
  show(facts) {
    const shown = new Set(facts.flatMap((fact) => [fact, fact.subject, fact.object]));
    this.cy.batch(() =>
      this.cy.elements().forEach((item) => void item.toggleClass("hidden", !shown.has(item.scratch("item")))),
    );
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
      const [box, view] = [extentOf(near), cy.extent()];
      const inView = box.x1 > view.x1 && box.x2 < view.x2 && box.y1 > view.y1 && box.y2 < view.y2;
      if (!inView || !showsRelations(cy)) this.fit(near, Math.max(0.8, cy.zoom()));
    }
    this.relabel();
  }

  fit(elements = this.cy.elements().not(".hidden"), closest = 1.2) {
    const { cy } = this;
    cy.resize();
    if (elements.empty()) return;
    const [box, { width, height }] = [extentOf(elements), usableSize(cy)];
    cy.zoom(Math.min(closest, width / box.w, height / box.h));
    cy.pan({
      x: (cy.width() - cy.zoom() * (box.x1 + box.x2)) / 2,
      y: (cy.height() - cy.zoom() * (box.y1 + box.y2)) / 2,
    });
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

  relabel() {
    this.cy.batch(() => placeNames(this.cy));
    this.cy.style(graphStyle(this.cy));
  }
}
