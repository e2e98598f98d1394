// A report's rows, with a bar for whichever measure the chart shows.

import { capitalised, counted, dotted, vendorName } from "../core/words.js";
import { h, kept } from "../hud/dom.js";
import { face } from "../hud/marks.js";
import { addressWith } from "./choice.js";
import { MEASURES, amount, costOf, minuteOf, taxOf, tokensOf } from "./core/figures.js";

/** @import { Report, Row } from "./core/answers.js" */
/** @import { Viewing } from "./parts.js" */

// Most of an id is not needed to tell it from the others, but some begin with the time.
const SHORT_ID = /^(session-)?.{0,13}/su;
/** @type {[title: string, tag: string, cell: (row: Row) => string][]} */
const COLUMNS = [
  ["Requests", ".spare", (row) => row.calls.toLocaleString("en")],
  ["Input", ".spare", (row) => amount(row.input)],
  ["Output", ".spare", (row) => amount(row.output)],
  ["Cache read", ".spare", (row) => amount(row.cache_read)],
  ["Cache write", ".spare", (row) => amount(row.cache_write)],
  ["Tokens", "", (row) => amount(tokensOf(row))],
  ["Cost", "", costOf],
  ["Tax", "", taxOf],
];

/**
 * @param {Report} report
 * @param {Viewing} viewing
 */
export function table({ by, rows, total }, { choice, mostRows, act }) {
  const measure = MEASURES[choice.show];
  const ordered = by === "day" ? rows.toReversed() : rows.toSorted((a, b) => measure.of(b) - measure.of(a));
  const largest = rows.reduce((most, row) => Math.max(most, measure.of(row)), 0);
  const lines = ordered.slice(0, mostRows).map((row) => {
    const href = by === "session" ? addressWith({ session: row.key }) : "";
    const share = largest && measure.of(row) / largest;
    return kept(row.key, line, { row, by, href, share, isPartial: measure.isPartial(row) });
  });
  const order = `${by === "day" ? "Latest" : "Largest"} first. Bars show ${measure.title.toLowerCase()}.`;
  const titles = COLUMNS.map(([title, tag]) => h(`th${tag}`, { scope: "col" }, title));
  return [
    h(
      "table.rows",
      { "aria-label": `Usage by ${by}` },
      h("thead", {}, h("tr", {}, h("th", { scope: "col" }, capitalised(by)), ...titles)),
      h("tbody", {}, ...lines),
      h("tfoot", {}, h("tr", {}, h("th", { scope: "row" }, "Total"), ...cells(total))),
    ),
    h(
      "footer",
      {},
      h("p.note.dim", {}, rows.length > mostRows && `${mostRows} of ${counted(rows.length, "row")}. `, order),
      rows.length > mostRows && h("button.plate", { onclick: act.showMore }, "Show more"),
    ),
  ];
}

/** @param {{row: Row, by: string, href: string, share: number, isPartial: boolean}} facts */
function line({ row, by, href, share, isPartial }) {
  const vendor = by === "vendor" ? row.key : row.vendor;
  const bar = h(
    "span.bar",
    { vars: { share: `${100 * share}%` } },
    share > 0 && h("i", { "data-series": "within" }),
    isPartial && h("i", { "data-series": "unpriced" }),
  );
  const name = href ? sessionName(row, href) : h("span.name", {}, vendor ? vendorName(vendor) : row.key);
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, h("div.subject", {}, vendor && face(vendor, false, null, 1), name, bar)),
    ...cells(row),
  );
}

/**
 * @param {Row} row
 * @param {string} href
 */
function sessionName({ key, vendor = "", project = "", last_at = "" }, href) {
  const about = dotted(project.split("/").at(-1), vendorName(vendor), minuteOf(last_at));
  return h("span.name", {}, h("a", { href, title: key }, key.match(SHORT_ID)?.[0]), " ", h("span.note.dim", {}, about));
}

/** @param {Row} row */
function cells(row) {
  return COLUMNS.map(([, tag, cell]) => h(`td${tag}${cell(row) === "none" ? ".dim" : ""}`, {}, cell(row)));
}
