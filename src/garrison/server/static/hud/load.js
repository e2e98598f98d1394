import { SAMPLES, loadRows } from "../core/load.js";
import { h } from "./dom.js";

/** @import { History, Load } from "../core/load.js" */

const HEIGHT = 7;

/** @param {Load} load */
export function loadPanel(load) {
  const rows = loadRows(load).map(({ label, detail, title, value, history }) =>
    h(
      "li",
      { title: title ?? detail, "data-label": label },
      h("strong", {}, label),
      h("span.dim.cut", {}, detail),
      bars(history),
      h("span.value", {}, value),
    ),
  );
  return [h("ul.load.scroller", {}, ...rows)];
}

/**
 * The newest is on the right. A sample that is not known leaves a gap, and an idle one a line.
 * @param {History} history
 */
function bars(history) {
  const shapes = history.map((percent, place) => {
    if (percent === null) return "";
    const height = Math.max(1, Math.round((Math.min(100, percent) / 100) * HEIGHT));
    return `M${3 * (SAMPLES - history.length + place)} ${HEIGHT}v-${height}h2v${height}z`;
  });
  const box = { viewBox: `0 0 ${3 * SAMPLES} ${HEIGHT}`, width: 6 * SAMPLES, height: 2 * HEIGHT };
  return h("svg.sprite", { ...box, "aria-hidden": true }, h("path", { d: shapes.join("") }));
}
