// A plot as columns of plain elements, whose textures keep their size at any width.
// To the keyboard and the screen reader it is a slider over its columns.

import { h } from "../hud/dom.js";
import { tallest } from "./core/plots.js";

/** @import { Column, Plot } from "./core/plots.js" */

const STRIDE = 10;

/**
 * @param {string} title
 * @param {Plot} plot
 * @param {[series: string, name: string][]} legend
 * @param {number | null} cursor The column that is read out. Until the viewer picks one, it is the tallest.
 */
export function chart(title, plot, legend, cursor) {
  const { columns, top, ticks, ends } = plot;
  const at = Math.min(cursor ?? tallest(plot), columns.length - 1);
  const { name, words } = columns[at];
  const slider = {
    role: "slider",
    tabindex: 0,
    "aria-label": title,
    "aria-valuemin": 0,
    "aria-valuemax": columns.length - 1,
    "aria-valuenow": at,
    "aria-valuetext": `${name}: ${words}`,
    vars: { columns: String(columns.length) },
  };
  const unspoken = { "aria-hidden": true };
  return h(
    "div.chart",
    {},
    h("ul.key", unspoken, ...legend.map(([series, name]) => h("li", {}, h("i", { "data-series": series }), name))),
    h(
      "div.plot",
      {},
      h("div.ticks", unspoken, ...ticks.map(({ value, label }) => h("span", { vars: share(value, top) }, label))),
      h("div.columns", slider, ...columns.map((each, place) => column(each, top, place === at))),
    ),
    h("p.ends.dim", unspoken, ...[...new Set(ends)].map((end) => h("span", {}, end))),
    h("p.readout", unspoken, h("strong", {}, name), " ", words),
  );
}

/**
 * @param {HTMLElement} home What the charts are drawn in.
 * @param {(cursor: number) => void} onMove
 */
export function followCursor(home, onMove) {
  /** @param {Event} event */
  const sliderOf = ({ target }) => (target instanceof Element ? target.closest(".columns") : null);
  /**
   * @param {Element} slider
   * @param {number} to
   */
  const move = (slider, to) => {
    const place = Math.max(0, Math.min(to, slider.children.length - 1));
    if (place !== Number(slider.ariaValueNow)) onMove(place);
  };
  /** @param {PointerEvent} event */
  const point = (event) => {
    const slider = sliderOf(event);
    if (!slider) return;
    const { left, width } = slider.getBoundingClientRect();
    move(slider, Math.floor(((event.clientX - left) / width) * slider.children.length));
  };
  home.addEventListener("pointerdown", point);
  home.addEventListener("pointermove", point);
  home.addEventListener("keydown", (event) => {
    const slider = sliderOf(event);
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -STRIDE, PageUp: STRIDE };
    const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
    // With Alt or Command, an arrow is the browser's Back.
    if (!slider || !step || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(slider, Number(slider.ariaValueNow) + step);
  });
}

/**
 * @param {Column} column
 * @param {number} top
 * @param {boolean} isRead
 */
function column({ parts, isPartial, goal }, top, isRead) {
  return h(
    isRead ? "div.column.read" : "div.column",
    {},
    ...parts.map(({ series, value }) => value > 0 && h("i", { "data-series": series, vars: share(value, top) })),
    isPartial && h("i", { key: "unpriced", "data-series": "unpriced" }),
    goal !== undefined && h("i", { key: "goal", "data-series": "goal", vars: share(goal, top) }),
  );
}

/**
 * @param {number} value
 * @param {number} top
 */
function share(value, top) {
  return { share: `${(100 * value) / top}%` };
}
