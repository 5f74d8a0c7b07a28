// The transcript or the prose, with spans marked in it. Offsets count code points, as Python's do.

const PAGE_LENGTH = 100; // passages: the browser lays out only the pages in view, yet its Find sees them all
const GUESSED_HEIGHT = 70;

class Transcript {
  constructor(panel) {
    this.panel = panel;
  }

  load({ turns, text }) {
    this.isDialogue = turns !== null;
    this.passages = this.isDialogue ? turns.map(Transcript.turn) : Transcript.paragraphs(text);
    this.marked = [];
    const pages = [];
    for (let first = 0; first < this.passages.length; first += PAGE_LENGTH) {
      const elements = this.passages.slice(first, first + PAGE_LENGTH).map((passage) => passage.element);
      const style = `content-visibility: auto; contain-intrinsic-height: auto ${GUESSED_HEIGHT * elements.length}px`;
      pages.push(make("div", { style }, ...elements));
    }
    fill(this.panel, pages);
    this.panel.scrollTop = 0;
  }

  static turn({ speaker, text, time }, index) {
    const place = make("span", { className: "quiet" }, turnPlace(index, time));
    return Transcript.passage(text, 0, place, make("b", {}, make("bdi", {}, speaker)));
  }

  static paragraphs(text) {
    let offset = 0;
    return text.split("\n").map((line) => {
      const passage = Transcript.passage(line, offset);
      offset += [...line].length + 1;
      return passage;
    });
  }

  static passage(text, offset, ...heading) {
    const body = make("p", { dir: "auto" }, text);
    return { text, offset, body, element: make("div", { className: "passage" }, ...heading, body) };
  }

  /** Marks these spans in place of the earlier ones, and brings the first into view. */
  mark(spans) {
    for (const passage of this.marked) {
      passage.body.replaceChildren(passage.text);
      passage.element.classList.remove("cited");
    }
    const spansOf = new Map();
    for (const span of spans) {
      for (const passage of this.holding(span)) {
        if (!spansOf.has(passage)) spansOf.set(passage, []);
        spansOf.get(passage).push(span);
      }
    }
    spansOf.forEach((own, passage) => Transcript.highlight(passage, own));
    this.marked = [...spansOf.keys()];
    if (spans.length) this.reveal(this.marked[0]);
  }

  reveal(passage) {
    const page = passage.element.parentElement;
    // Their true heights are needed before the scroll, or the passage would jump away after it.
    for (const near of [page.previousElementSibling, page, page.nextElementSibling])
      near?.style.removeProperty("content-visibility");
    scrollWithin(this.panel, passage.body.querySelector("mark") ?? passage.element, { centre: true });
  }

  holding({ turn, start, end }) {
    if (this.isDialogue) return [this.passages[turn]];
    const [first, last] = [start, Math.max(start, end - 1)].map((at) =>
      this.passages.findLastIndex((p) => p.offset <= at),
    );
    return this.passages.slice(first, last + 1);
  }

  static highlight({ text, offset, body, element }, spans) {
    const characters = [...text];
    const parts = [];
    let done = 0;
    for (const span of spans.sort((a, b) => a.start - b.start)) {
      const [start, end] = [Math.max(done, span.start - offset), span.end - offset];
      if (end <= start) continue;
      parts.push(characters.slice(done, start).join(""), make("mark", {}, characters.slice(start, end).join("")));
      done = end;
    }
    fill(body, [...parts, characters.slice(done).join("")]);
    element.classList.add("cited");
  }
}

function turnPlace(index, time) {
  return time === null ? `turn ${index}` : `${time} · turn ${index}`;
}
