// One session: its context turn by turn, and the part of it that was taxed.

import { counted, dotted, vendorName } from "../core/words.js";
import { h } from "../hud/dom.js";
import { face } from "../hud/marks.js";
import { chart } from "./chart.js";
import { roundAmount } from "./core/figures.js";
import { contextPlot } from "./core/plots.js";
import { downloadButton, sheet, totals } from "./parts.js";

/** @import { SessionTax, Turn } from "./core/answers.js" */
/** @import { Viewing } from "./parts.js" */

const TITLE = "Context, turn by turn";

/**
 * @param {SessionTax} tax
 * @param {Viewing} viewing
 */
export function sessionView({ session, vendor, project, subagents, total, turns }, viewing) {
  const measured = turns.filter((turn) => turn.context_tokens !== null);
  const about = dotted(vendorName(vendor), project, subagents > 0 && `with ${counted(subagents, "subagent")}`);
  return [
    h("header.who", {}, face(vendor, false), h("div", {}, h("h2", {}, `Session ${session}`), h("p.dim", {}, about))),
    totals(total),
    sheet(
      TITLE,
      [downloadButton(viewing)],
      measured.length > 0 && contextChart(measured, viewing),
      h("footer", {}, h("p.note.dim", {}, explanation(measured, subagents))),
    ),
  ];
}

/**
 * @param {Turn[]} turns
 * @param {Viewing} viewing
 */
function contextChart(turns, { cursor }) {
  const goals = [...new Set(turns.map((turn) => roundAmount(turn.goal_tokens)))];
  /** @type {[string, string][]} */
  const legend = [
    ["within", "Context"],
    ["taxed", "Beyond the goal: taxed"],
    ["goal", `Handoff goal, ${goals.join(" and ")}`],
  ];
  return chart(TITLE, contextPlot(turns), legend, cursor);
}

/**
 * @param {Turn[]} turns
 * @param {number} subagents
 */
function explanation(turns, subagents) {
  if (turns.length === 0) return "The size of its context was not recorded.";
  const over = turns.filter((turn) => turn.tax_tokens > 0).length.toLocaleString("en");
  return [
    `${over} of ${counted(turns.length, "request")} went beyond the handoff goal.`,
    "Each request pays for its whole history again; the tax is what the part beyond the goal cost.",
    subagents ? "Subagents have contexts of their own: they are in the totals, and not in the chart." : "",
  ].join(" ");
}
