// Views describe their elements with `h`, and `patch` makes the page match while touching as little as it can,
// so that focus, scroll and selected text outlive an update. All text enters the page here, and only as text.

import { printable } from "../core/words.js";

/**
 * @typedef {object} Options
 * @property {string} [key] Tells an element from its siblings across updates; by default its place does.
 * @property {() => void} [onclick]
 * @property {Record<string, string>} [vars] CSS custom properties.
 */
/** @typedef {Options & Record<string, unknown>} Props The rest are attributes; null leaves one out. */
/** @typedef {{tag: string, props: Props, children: Child[]}} View */
/** @typedef {View | string | false | null | undefined} Child */

const SVG_TAGS = new Set(["svg", "path"]);
const READ_BY_PEOPLE = new Set(["title", "aria-label"]);

/** @type {WeakMap<Node, {key: string, props: Props}>} */
const drawn = new WeakMap();

/**
 * @param {string} selector A tag and its classes: "p.dim".
 * @param {Props} props
 * @param {Child[]} children
 * @returns {View}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return { tag, props: { class: classes.join(" ") || null, ...props }, children };
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  const unused = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.key, node]));
  const nodes = children.flatMap((child, place) => {
    if (!child) return [];
    const key = typeof child === "string" ? `#${place}` : `${child.tag}:${child.props.key ?? place}`;
    const node = unused.get(key) ?? create(child);
    unused.delete(key);
    update(node, child, key);
    return [node];
  });
  for (const node of unused.values()) node.remove();
  arrange(parent, nodes);
}

/**
 * @param {View | string} view
 * @returns {ChildNode}
 */
function create(view) {
  if (typeof view === "string") return document.createTextNode("");
  if (SVG_TAGS.has(view.tag)) return document.createElementNS("http://www.w3.org/2000/svg", view.tag);
  return document.createElement(view.tag);
}

/**
 * @param {ChildNode} node
 * @param {View | string} view
 * @param {string} key
 */
function update(node, view, key) {
  if (typeof view === "string") {
    const text = printable(view);
    if (node.textContent !== text) node.textContent = text;
    drawn.set(node, { key, props: {} });
    return;
  }
  const element = /** @type {HTMLElement} */ (node);
  const before = drawn.get(node)?.props ?? {};
  for (const name of Object.keys({ ...before, ...view.props })) {
    if (view.props[name] !== before[name]) assign(element, name, view.props);
  }
  drawn.set(node, { key, props: view.props });
  patch(element, view.children);
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {Props} props
 */
function assign(element, name, props) {
  const value = props[name] ?? null;
  if (name === "key") return;
  if (name === "onclick") element.onclick = props.onclick ?? null;
  else if (name === "vars")
    for (const [key, text] of Object.entries(props.vars ?? {})) element.style.setProperty(`--${key}`, text);
  else if (value === null) element.removeAttribute(name);
  else element.setAttribute(name, READ_BY_PEOPLE.has(name) ? printable(String(value)) : String(value));
}

/**
 * A node that is moved loses its focus and selection, so the others move round it.
 * @param {Element} parent
 * @param {ChildNode[]} nodes
 */
function arrange(parent, nodes) {
  let cursor = parent.firstChild;
  /** @type {ChildNode | null | undefined} */
  let fixed = null;
  for (const node of nodes) {
    if (node !== cursor && fixed === null) fixed = inUse(nodes);
    if (node === cursor || node === fixed) cursor = node.nextSibling;
    else parent.insertBefore(node, cursor);
  }
}

/** @param {ChildNode[]} nodes */
function inUse(nodes) {
  const attached = nodes.filter((node) => node.isConnected);
  return (
    attached.find((node) => node.contains(document.activeElement)) ??
    attached.find((node) => node.contains(getSelection()?.anchorNode ?? null))
  );
}
