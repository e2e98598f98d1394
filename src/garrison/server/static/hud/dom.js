// Views describe their elements with `h`, and `patch` makes the page match while touching as little as it can,
// so that focus, scroll and selected text outlive an update. All text enters the page here, and only as text.

import { unmoved } from "../core/order.js";
import { printable } from "../core/words.js";

/**
 * @typedef {object} Options
 * @property {string} [key] Tells an element from its siblings across updates; by default its place does.
 * @property {(event: Event) => void} [onclick]
 * @property {(event: Event) => void} [onsubmit]
 * @property {Record<string, string>} [vars] CSS custom properties.
 */
/** @typedef {Options & Record<string, unknown>} Props The rest are attributes; null leaves one out. */
/** @typedef {{tag: string, props: Props, children: Child[]}} View */
/** @typedef {{key: string, facts: Record<string, unknown>, build: () => View}} Kept */
/** @typedef {View | Kept | string | false | null | undefined} Child */

const SVG_TAGS = new Set(["svg", "path"]);
/** @type {View} */
const BLANK = { tag: "", props: {}, children: [] };
const READ_BY_PEOPLE = new Set(["title", "aria-label"]);

/** @type {WeakMap<Node, {key: string, view: View | string, facts?: Kept["facts"]}>} */
const drawn = new WeakMap();

// Asked for in the middle of an update, the selection would force a layout.
let selectionStart = /** @type {Node | null} */ (null);
document.addEventListener("selectionchange", () => (selectionStart = getSelection()?.anchorNode ?? null));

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
 * A row of a long list: it is built again only when one of its facts differs. `build` must use nothing else.
 * @template {Record<string, unknown>} Facts
 * @param {string} key
 * @param {(facts: Facts) => View} build
 * @param {Facts} facts
 * @returns {Kept}
 */
export function kept(key, build, facts) {
  return { key, facts, build: () => build(facts) };
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  /** @type {Map<string | undefined, ChildNode>} */
  const unused = new Map();
  /** @type {ChildNode[]} */
  const nodes = [];
  const taken = new Set();
  for (let node = parent.firstChild; node; node = node.nextSibling) unused.set(drawn.get(node)?.key, node);
  for (const [place, child] of children.entries()) {
    if (!child) continue;
    let key = keyOf(child, place);
    // Keys come from outside, and a twin must not leave a node behind on every update.
    if (taken.has(key)) key += `#${place}`;
    taken.add(key);
    nodes.push(draw(unused.get(key), child, key));
    unused.delete(key);
  }
  for (const node of unused.values()) node.remove();
  arrange(parent, nodes);
}

/**
 * @param {View | Kept | string} child
 * @param {number} place
 */
function keyOf(child, place) {
  if (typeof child === "string") return `#${place}`;
  return "build" in child ? `kept:${child.key}` : `${child.tag}:${child.props.key ?? place}`;
}

/**
 * @param {ChildNode | undefined} found
 * @param {View | Kept | string} child
 * @param {string} key
 */
function draw(found, child, key) {
  const before = found && drawn.get(found);
  const isKept = typeof child !== "string" && "build" in child;
  if (found && (isKept ? isSame(child.facts, before?.facts) : child === before?.view)) return found;
  const view = isKept ? child.build() : child;
  const node = found ?? create(view);
  if (typeof view === "string") node.textContent = printable(view);
  else update(/** @type {HTMLElement} */ (node), view, typeof before?.view === "object" ? before.view : BLANK);
  drawn.set(node, { key, view, facts: isKept ? child.facts : undefined });
  return node;
}

/**
 * @param {Record<string, unknown>} facts
 * @param {Record<string, unknown>} [before]
 */
function isSame(facts, before) {
  for (const name in facts) if (facts[name] !== before?.[name]) return false;
  return true;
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
 * @param {HTMLElement} element
 * @param {View} view
 * @param {View} before
 */
function update(element, { props, children }, before) {
  for (const name in props) {
    if (name === "vars" && isSame(props.vars ?? {}, before.props.vars)) continue;
    if (props[name] !== before.props[name]) assign(element, name, props);
  }
  for (const name in before.props) if (!(name in props)) assign(element, name, props);
  // Most elements hold only a word or a picture that has not changed.
  const differs = children.some((child, place) => child !== before.children[place]);
  if (differs || children.length !== before.children.length) patch(element, children);
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {Props} props
 */
function assign(element, name, props) {
  const value = props[name] ?? null;
  if (name === "key") return;
  if (name === "onclick" || name === "onsubmit") element[name] = props[name] ?? null;
  else if (name === "vars")
    for (const [key, text] of Object.entries(props.vars ?? {})) element.style.setProperty(`--${key}`, text);
  else if (value === null) element.removeAttribute(name);
  else element.setAttribute(name, READ_BY_PEOPLE.has(name) ? printable(String(value)) : String(value));
}

/**
 * A node that is moved is styled and laid out anew, so as few are as can be. It also loses its focus and selection,
 * so the others move round the one in use.
 * @param {Element} parent
 * @param {ChildNode[]} nodes
 */
function arrange(parent, nodes) {
  const before = [];
  for (let node = parent.firstChild; node; node = node.nextSibling) before.push(node);
  if (before.every((node, place) => node === nodes[place])) {
    for (const node of nodes.slice(before.length)) parent.append(node);
    return;
  }
  const staying = unmoved(before, nodes, inUse(before));
  let next = null;
  for (const node of nodes.toReversed()) {
    if (!staying.has(node)) parent.insertBefore(node, next);
    next = node;
  }
}

/** @param {ChildNode[]} nodes */
function inUse(nodes) {
  const { activeElement } = document;
  return nodes.find((node) => node.contains(activeElement)) ?? nodes.find((node) => node.contains(selectionStart));
}
