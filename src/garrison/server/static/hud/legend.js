import { ACTIVITIES, ALERTS, STAGES, WEATHERS } from "../core/signals.js";
import { capitalised } from "../core/words.js";
import { h } from "./dom.js";
import { badge, gauge } from "./marks.js";

/** @import { Signal } from "../core/signals.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {[Child, string]} Entry */

/** @type {Record<string, number>} */
const SAMPLE_SHARES = { nimble: 0.3, loaded: 0.65, handoff: 0.9, closeout: 1, rot: 1 };

export function legend() {
  /**
   * @param {Signal} signal
   * @returns {Entry}
   */
  const explained = (signal) => [badge(signal), signal.meaning];
  const { working, idle, ended, unknown } = ACTIVITIES;
  return [
    group("Alerts", Object.values(ALERTS).map(explained)),
    group(
      "Context, against the handoff goal",
      Object.entries(STAGES).map(([stage, { colour, word, meaning }]) => [
        h("span.sample", {}, gauge(SAMPLE_SHARES[stage] ?? null, colour), word),
        meaning,
      ]),
    ),
    group("Sessions", [working, idle, ended, unknown].map(explained)),
    group(
      "Weather",
      Object.entries(WEATHERS).map(([weather, meaning]) => [capitalised(weather), meaning]),
    ),
    h("p.dim", {}, "In the roster, the arrow keys move and Enter selects. Escape closes the inspector."),
  ];
}

/**
 * @param {string} title
 * @param {Entry[]} entries
 */
function group(title, entries) {
  const items = entries.flatMap(([term, meaning]) => [h("dt", {}, term), h("dd.dim", {}, meaning)]);
  return h("div", {}, h("h2", {}, title), h("dl", {}, ...items));
}
