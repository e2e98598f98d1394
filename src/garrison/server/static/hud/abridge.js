// A browser pays for every row on every frame, in view or not, so a long list ends in a fold.

import { h } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Scene } from "./scene.js" */

const MOST_ROWS = 200;

/**
 * The first rows, the selected one wherever it is, and a button for the rest.
 * @param {string} name Of the list.
 * @param {Child[]} all
 * @param {Scene} scene
 * @param {(button: Child) => Child} asRow
 */
export function abridged(name, all, { unfolded, act }, asRow = (button) => h("li.folded", { key: "rest" }, button)) {
  const rows = all.filter(Boolean);
  if (rows.length <= MOST_ROWS) return rows;
  const fold = `list:${name}`;
  const toggle = { onclick: () => act.toggleFold(fold), "aria-expanded": unfolded.has(fold) };
  const [first, rest] = [rows.slice(0, MOST_ROWS), rows.slice(MOST_ROWS)];
  const button = h("button.quiet.fold", toggle, `${rest.length.toLocaleString("en")} more`);
  return [...first, asRow(button), ...(unfolded.has(fold) ? rest : rest.filter(isSelected))];
}

/** @param {Child} row */
function isSelected(row) {
  return typeof row === "object" && row !== null && "facts" in row && row.facts.isSelected;
}
