// Joins the panels: which document is open, which facts pass the filters, and what is selected.

const MOST_DRAWN = 500; // facts: more would be slow to lay out and too dense to read. The list has them all.

const sources = [...document.querySelectorAll('script[type="application/json"]')];
const [picker, search, relation, score] = ["picker", "search", "relation", "score"].map(byId);
const transcript = new Transcript(byId("transcript"));
const list = new FactList(byId("facts"), selectFact);
const choices = { onFact: selectFact, onEntity: selectEntity };
const evidence = new EvidencePanel(byId("evidence"), {
  ...choices,
  onTurn: (turn) => transcript.reveal(transcript.passages[turn]),
});
const graph = new Graph(byId("graph"), byId("legend"), { ...choices, onBackground: selectNothing });
let current; // the open document
let matching = []; // its facts that pass the search and the relation filter
let drawn = []; // those of them that are in the graph

function searchable(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();
}

function readDocument(source) {
  const data = source ? JSON.parse(source.textContent) : { turns: [], entities: [], facts: [] };
  const entities = data.entities.map((entity, index) => ({ ...entity, index }));
  const facts = data.facts.map((fact, index) => {
    const [subject, object] = [entities[fact.subject], entities[fact.object]];
    const names = [subject, object].flatMap((entity) => [entity.name, ...entity.aliases]);
    const words = searchable([...names, fact.label, fact.phrase, ...fact.quotes.map((quote) => quote.text)].join("\n"));
    return { ...fact, index, subject, object, words };
  });
  return { ...data, facts, entities: entitiesOf(facts) };
}

function openDocument() {
  const source = sources[picker.selectedIndex];
  current = readDocument(source);
  const { turns, entities, facts } = current;
  if (source) document.title = byId("title").textContent = source.dataset.title;
  const sizes = [counted(facts.length, "fact"), counted(entities.length, "entity", "entities")];
  byId("summary").textContent = [...sizes, ...(turns ? [counted(turns.length, "turn")] : [])].join(" · ");
  byId("transcript-heading").textContent = turns ? "Transcript" : "Text";
  transcript.load(current);
  list.load(facts);
  graph.load(entities);
  resetFilters(facts);
  applyFilters();
}

function resetFilters(facts) {
  const kinds = new Map(
    facts.map((fact) => [fact.label, fact.label === fact.phrase ? fact.label : `${fact.phrase} (${fact.label})`]),
  );
  const options = [...kinds].sort((a, b) => a[1].localeCompare(b[1])).map(([label, text]) => new Option(text, label));
  fill(relation, [new Option("All relations", ""), ...options]);
  const scores = facts
    .map((fact) => fact.score)
    .filter((value) => value !== null)
    .sort((a, b) => a - b);
  score.disabled = !scores.length;
  score.max = Math.ceil(Math.max(1, scores.at(-1) ?? 1));
  score.value = score.min = Math.floor((scores[0] ?? 0) * 10) / 10;
  search.value = "";
}

function applyFilters() {
  const words = searchable(search.value).split(/\s+/);
  const found = current.facts.filter(
    (fact) => (!relation.value || fact.label === relation.value) && words.every((word) => fact.words.includes(word)),
  );
  if (found.length && found.length === matching.length && found.every((fact, index) => fact === matching[index]))
    return;
  matching = found;
  drawGraph();
  applyScore();
  graph.fit();
}

/** Draws the matching facts or, of too many, the most wanted and then the surest. */
function drawGraph(wanted = () => 0) {
  const partial = matching.length > MOST_DRAWN;
  drawn = partial
    ? [...matching].sort((a, b) => wanted(b) - wanted(a) || b.score - a.score).slice(0, MOST_DRAWN)
    : matching;
  byId("partial").textContent =
    `${MOST_DRAWN} of ${counted(matching.length, "fact")} are drawn. Search, or choose a fact, to see others.`;
  byId("partial").hidden = !partial;
  graph.draw(drawn);
}

function applyScore() {
  // Compared as shown, so that a fact listed at 0.90 stays while the slider says 0.90.
  const shown = matching.filter((fact) => fact.score === null || Number(fact.score.toFixed(2)) >= score.valueAsNumber);
  const total = current.facts.length;
  byId("score-shown").textContent = score.disabled ? "" : score.valueAsNumber.toFixed(2);
  byId("count").textContent = `${shown.length.toLocaleString("en")} of ${total.toLocaleString("en")}`;
  byId("empty").textContent = total ? "No fact passes these filters." : "No facts found.";
  byId("empty").hidden = shown.length > 0;
  list.show(shown);
  graph.show(shown);
  if (!shown.includes(list.selected)) selectNothing();
}

function selectFact(fact) {
  if (!drawn.includes(fact)) {
    drawGraph((other) => (other === fact) + involves(other, fact.subject) + involves(other, fact.object));
    graph.show(list.shown);
  }
  list.select(fact);
  graph.selectFact(fact);
  evidence.showFact(fact, current.turns);
  transcript.mark(fact.evidence);
}

function selectEntity(entity) {
  list.select(null);
  graph.selectEntity(entity);
  evidence.showEntity(
    entity,
    list.shown.filter((fact) => involves(fact, entity)),
  );
  transcript.mark(entity.mentions);
}

function selectNothing() {
  list.select(null);
  graph.select(null);
  evidence.showHelp();
  transcript.mark([]);
}

let typing;
search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(applyFilters, 150);
});
search.addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  applyFilters();
  byId("facts").focus();
  if (list.shown.length) selectFact(list.shown[0]);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") selectNothing();
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
    search.select();
  }
});
picker.addEventListener("change", openDocument);
relation.addEventListener("change", applyFilters);
score.addEventListener("input", applyScore);
byId("zoom-in").addEventListener("click", () => graph.zoom(1.4));
byId("zoom-out").addEventListener("click", () => graph.zoom(1 / 1.4));
byId("zoom-fit").addEventListener("click", () => graph.fit());

fill(
  picker,
  sources.map(
    ({ dataset }, index) => new Option(`${index + 1}. ${dataset.title} (${counted(Number(dataset.facts), "fact")})`),
  ),
);
byId("picker-field").hidden = sources.length < 2;
openDocument();
