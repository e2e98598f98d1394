// All sessions together: totals, the days stacked by vendor, and the table.

import { capitalised, vendorName } from "../core/words.js";
import { h } from "../hud/dom.js";
import { chart } from "./chart.js";
import { choose } from "./choice.js";
import { MEASURES } from "./core/figures.js";
import { dayPlot } from "./core/plots.js";
import { downloadButton, sheet, switches, totals } from "./parts.js";
import { table } from "./table.js";

/** @import { Choice } from "./choice.js" */
/** @import { Days, Report } from "./core/answers.js" */
/** @import { MeasureName } from "./core/figures.js" */
/** @import { Viewing } from "./parts.js" */

const GROUPINGS = ["day", "vendor", "model", "project", "session"];
const MODELS_NAMED = 8;

/**
 * @param {Report} report
 * @param {Days} days
 * @param {Viewing} viewing
 */
export function overview(report, days, viewing) {
  const groupings = switches(
    "Group by",
    GROUPINGS.map((by) => [capitalised(by), by === viewing.choice.by, () => choose({ by })]),
  );
  return [
    totals(report.total),
    report.unpriced_models.length > 0 && unpriced(report.unpriced_models),
    Object.keys(days.vendors).length > 0 && daily(report, days, viewing),
    sheet("Group by", [groupings, downloadButton(viewing)], ...table(report, viewing)),
  ];
}

/** @param {Choice} choice */
export function nothingFound({ since, until, vendors }) {
  if (!since && !until && !vendors) {
    const where = h("p.dim", {}, "The gatehouse on the map lists where Garrison looks.");
    return h("div.gate", {}, h("h2", {}, "No usage yet"), h("p", {}, "It appears once an agent has run."), where);
  }
  const widen = { onclick: () => choose({ since: "", until: "", vendors: "" }) };
  return h("div.gate", {}, h("h2", {}, "No usage matches these filters"), h("button.plate", widen, "Show everything"));
}

/**
 * @param {Report} report
 * @param {Days} days
 * @param {Viewing} viewing
 */
function daily(report, { vendors }, { choice, cursor }) {
  const measure = MEASURES[choice.show];
  const plot = dayPlot(vendors, measure, report, today());
  const weeks = plot.daysEach / 7;
  const title = `${measure.title} by ${weeks < 1 ? "day" : weeks === 1 ? "week" : `${weeks} weeks`}`;
  /** @type {[string, string][]} */
  const legend = Object.keys(vendors).map((vendor) => [vendor, vendorName(vendor)]);
  if (plot.columns.some((column) => column.isPartial)) legend.push(["unpriced", "Unknown price, not to scale"]);
  const names = /** @type {MeasureName[]} */ (Object.keys(MEASURES));
  const measures = switches(
    "Show",
    names.map((show) => [capitalised(show), show === choice.show, () => choose({ show })]),
  );
  return sheet(title, [measures], chart(title, plot, legend, cursor));
}

/** @param {string[]} models */
function unpriced(models) {
  const more = models.length > MODELS_NAMED ? ` and ${models.length - MODELS_NAMED} more` : "";
  return h(
    "p.unpriced",
    {},
    h("i", { "data-series": "unpriced" }),
    h("strong", {}, `No price is known for ${models.slice(0, MODELS_NAMED).join(", ")}${more}.`),
    " Give one under ",
    h("code", {}, "[prices]"),
    " in config.toml.",
  );
}

function today() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
