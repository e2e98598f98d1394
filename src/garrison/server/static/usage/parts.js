// What the overview and a session's view are both put together from.

import { counted } from "../core/words.js";
import { h } from "../hud/dom.js";
import { amount, costOf, percent, taxOf, tokensOf } from "./core/figures.js";

/** @import { Child } from "../hud/dom.js" */
/** @import { Choice } from "./choice.js" */
/** @import { Row } from "./core/answers.js" */
/**
 * @typedef {object} Viewing
 * @property {Choice} choice
 * @property {number | null} cursor
 * @property {number} mostRows
 * @property {{download: () => void, showMore: () => void}} act
 */

/**
 * @param {string} title
 * @param {Child[]} tools
 * @param {Child[]} body
 */
export function sheet(title, tools, ...body) {
  return h("section.sheet", {}, h("header", {}, h("h2", {}, title), ...tools), ...body);
}

/**
 * @param {string} label
 * @param {[text: string, isOn: boolean, onclick: () => void][]} options
 */
export function switches(label, options) {
  const buttons = options.map(([text, isOn, onclick]) => h("button.plate", { "aria-pressed": isOn, onclick }, text));
  return h("div.switches", { role: "group", "aria-label": label }, ...buttons);
}

/** @param {Viewing} viewing */
export function downloadButton({ act }) {
  return h("button.plate.download", { onclick: act.download }, "Download CSV");
}

/** @param {Row} total */
export function totals(total) {
  const [tokens, taxed, peak] = [tokensOf(total), total.tax_tokens, total.peak_context_tokens];
  const carried = taxed ? `${amount(taxed)} tokens (${percent(taxed, tokens)})` : "Nothing";
  return h(
    "dl.totals",
    {},
    figure("Tokens", amount(tokens), `In ${counted(total.calls, "request")}`),
    figure("Cost", costOf(total), "At API list prices"),
    figure("Context tax", taxOf(total), `${carried} beyond the goal`),
    figure("Peak context", peak === null ? "unknown" : amount(peak), "Of one request"),
  );
}

/**
 * @param {string} term
 * @param {string} value
 * @param {string} note
 */
function figure(term, value, note) {
  return h("div", {}, h("dt.wide", {}, term), h("dd.figure", {}, value), h("dd.note.dim", {}, note));
}
