// Small ways of making elements. Text goes in as text, so a column called <script> is harmless.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

/** Only what differs is set, since the browser repaints whatever is touched. */
export function assign(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
  }
  return node;
}

export function element(name, attributes = {}, ...children) {
  const node = assign(document.createElement(name), attributes);
  node.append(...children);
  return node;
}

export function shape(name, attributes = {}, ...children) {
  const node = assign(document.createElementNS("http://www.w3.org/2000/svg", name), attributes);
  node.append(...children);
  return node;
}

/** Gives `parent` `count` children. Those it has are kept, and so keep the focus or a touch. */
export function keep(parent, count, make) {
  while (parent.children.length > count) parent.lastChild.remove();
  while (parent.children.length < count) parent.append(make(parent.children.length));
  return [...parent.children];
}

/** Shows `text` in `node`, or hides the node. A screen reader hears only what has changed. */
export function say(node, text) {
  node.toggleAttribute("hidden", !text);
  if (node.textContent !== (text || "")) node.textContent = text || "";
}

/** `draw`, skipped while its arguments are the same as last time. */
export function whenChanged(draw) {
  let last;
  let result;
  return (...given) => {
    const key = JSON.stringify(given);
    if (key !== last) [last, result] = [key, draw(...given)];
    return result;
  };
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
