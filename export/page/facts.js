// The list of facts, which is the keyboard's way into the graph, and the panel that explains a selection.

function entitiesOf(facts) {
  return [...new Set(facts.flatMap((fact) => [fact.subject, fact.object]))];
}

function involves(fact, entity) {
  return fact.subject === entity || fact.object === entity;
}

class FactList {
  constructor(list, onSelect) {
    this.list = list;
    this.onSelect = onSelect;
    this.shown = [];
    list.addEventListener("keydown", (event) => this.step(event));
  }

  load(facts) {
    this.selected = null;
    this.items = facts.map((fact) => {
      const name = (entity) => make("b", {}, make("bdi", {}, entity.name));
      const item = make(
        "li",
        { id: `fact-${fact.index}`, onclick: () => this.onSelect(fact) },
        make("span", {}, name(fact.subject), ` ${fact.phrase} `, name(fact.object)),
        make("span", { className: "quiet" }, fact.label === fact.phrase ? "" : fact.label),
        make("span", { className: "quiet score" }, fact.score?.toFixed(2) ?? ""),
      );
      item.setAttribute("role", "option");
      return item;
    });
  }

  show(facts) {
    this.shown = facts;
    fill(
      this.list,
      facts.map((fact) => this.items[fact.index]),
    );
  }

  select(fact) {
    this.items[this.selected?.index]?.removeAttribute("aria-selected");
    this.list.removeAttribute("aria-activedescendant");
    this.selected = fact;
    if (!fact) return;
    const item = this.items[fact.index];
    item.setAttribute("aria-selected", "true");
    this.list.setAttribute("aria-activedescendant", item.id);
    scrollWithin(this.list, item);
  }

  step(event) {
    const at = this.shown.indexOf(this.selected);
    const last = this.shown.length - 1;
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: last };
    const next = { ...moves, Enter: at, " ": at }[event.key];
    if (next === undefined || last < 0) return;
    event.preventDefault();
    this.onSelect(this.shown[Math.min(last, Math.max(0, next))]);
  }
}

class EvidencePanel {
  constructor(panel, { onFact, onEntity, onTurn }) {
    Object.assign(this, { panel, onFact, onEntity, onTurn });
    panel.tabIndex = 0;
  }

  showHelp() {
    const key = (name) => make("kbd", {}, name);
    const keys = [key("/"), " searches, ", key("↓"), " and ", key("↑"), " walk the facts, ", key("Esc"), " lets go."];
    this.show([
      make("p", {}, "Choose a fact, an arrow or an entity to see where it comes from."),
      make("p", { className: "quiet" }, ...keys),
    ]);
  }

  showFact(fact, turns) {
    const name = (entity) => make("button", { onclick: () => this.onEntity(entity) }, make("bdi", {}, entity.name));
    const scored = fact.score !== null && `score ${fact.score.toFixed(2)}`;
    const details = [fact.label !== fact.phrase && fact.label, scored].filter(Boolean).join(" · ");
    const quotes = fact.quotes.map((quote) => this.quotation(quote, turns));
    this.show([
      make(
        "h2",
        {},
        name(fact.subject),
        ` ${fact.phrase} `,
        name(fact.object),
        " ",
        make("span", { className: "quiet" }, details),
      ),
      ...(quotes.length ? quotes : [make("p", { className: "quiet" }, "No evidence is recorded for this fact.")]),
    ]);
  }

  showEntity(entity, facts) {
    const details = [entity.type, entity.aliases.length && `also called ${entity.aliases.join(", ")}`].filter(Boolean);
    const links = make("ul", {});
    for (const fact of facts) {
      const sentence = `${fact.subject.name} ${fact.phrase} ${fact.object.name}`;
      links.append(make("li", {}, make("button", { onclick: () => this.onFact(fact) }, sentence)));
    }
    const name = make("b", {}, make("bdi", {}, entity.name));
    this.show([make("h2", {}, name, " ", make("span", { className: "quiet" }, details.join(" · "))), links]);
  }

  quotation({ turn, text }, turns) {
    const figure = make("figure", {}, make("blockquote", { dir: "auto" }, `“${text}”`));
    if (turn !== null) {
      const source = [make("bdi", {}, turns[turn].speaker), ` · ${turnPlace(turn, turns[turn].time)}`];
      figure.append(make("figcaption", {}, make("button", { onclick: () => this.onTurn(turn) }, ...source)));
    }
    return figure;
  }

  show(children) {
    // The button that was pressed is about to go, and the keyboard would lose its place.
    if (this.panel.contains(document.activeElement)) this.panel.focus({ preventScroll: true });
    fill(this.panel, children);
    this.panel.scrollTop = 0;
  }
}
