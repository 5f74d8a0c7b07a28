// Building the page. Strings always go in as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** `replaceChildren` for more elements than a call can take as arguments. */
function fill(parent, children) {
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

/** Scrolls one panel only: `scrollIntoView` would also move the page, or the notebook around it. */
function scrollWithin(panel, element, { centre = false } = {}) {
  const outer = panel.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  if (centre) panel.scrollTop += inner.top - outer.top - outer.height / 3;
  else panel.scrollTop += inner.top < outer.top ? inner.top - outer.top : inner.bottom - outer.bottom;
}

function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}
