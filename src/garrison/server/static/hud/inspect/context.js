// A session's context: the figure, its history against the goal, and what the goal rests on.

import { STAGES } from "../../core/signals.js";
import { COLUMNS, ROWS, sparkline } from "../../core/sparkline.js";
import { age, counted, dotted, tokens } from "../../core/words.js";
import { h } from "../dom.js";
import { gauge, toned } from "../marks.js";
import { chapter, note } from "./parts.js";

/** @import { Session } from "../../core/world.js" */

// A column is this many rows wide.
const PITCH = 3;

/**
 * @param {Session} session
 * @param {number} now
 */
export function context(session, now) {
  const { context_tokens: count, context_window: window, context_history: history, compactions } = session;
  const { colour, word } = STAGES[session.context_stage];
  const share = count === null ? null : count / session.context_goal;
  const assumed = session.context_window_assumed ? " (assumed)" : "";
  const atLeast = session.history_complete ? "" : "at least ";
  const size = window === null ? "unknown" : tokens(window) + assumed;
  const compacted = compactions > 0 && atLeast + counted(compactions, "compaction");
  return chapter(
    "Context",
    h(
      "div.reading",
      { vars: toned(colour) },
      count === null ? "Unknown" : counted(count, "token"),
      h("span.stage", { "data-stage": session.context_stage }, count === null ? " No verified number" : ` ${word}`),
    ),
    (share === null || history.length < 2) && gauge(share, colour),
    history.length > 1 && chart(session, now),
    note(dotted(`Goal ${tokens(session.context_goal)}`, `window ${size}`, compacted)),
  );
}

/**
 * @param {Session} session
 * @param {number} now
 */
function chart({ context_history: history, context_goal: goal, context_stage: stage }, now) {
  const line = sparkline(history, goal);
  const [[began, first], [ended, last]] = [history[0], history[history.length - 1]];
  const width = COLUMNS * PITCH;
  /** @param {(height: number) => number} depth */
  const columns = (depth) =>
    line.heights.map((height, at) => `M${at * PITCH} ${ROWS - height}h${PITCH}v${depth(height)}h-${PITCH}z`).join("");
  const label = `From ${tokens(first)} to ${tokens(last)} tokens, against a goal of ${tokens(goal)}`;
  return h(
    "div.sparkline",
    { key: "sparkline", vars: toned(STAGES[stage].colour) },
    h(
      "svg",
      { viewBox: `0 0 ${width} ${ROWS}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
      h("path.area", { d: columns((height) => height) }),
      h("path.goal", { d: `M0 ${ROWS - line.goal + 0.25}h${width}` }),
      h("path.crest", { d: columns(() => 1) }),
    ),
    h("div.axis.dim", {}, h("span", {}, `${age(began, now)} ago`), " ", h("span", {}, `${age(ended, now)} ago`)),
  );
}
