// What the page says when it has no World to show, or cannot vouch for the one it has.

import { SHAPES } from "../art/shapes.js";
import { counted, vendorName } from "../core/words.js";
import { h } from "./dom.js";
import { picture } from "./marks.js";

/** @import { Fog } from "../core/freshness.js" */
/** @import { Sensor } from "../core/world.js" */
/** @import { Child } from "./dom.js" */

/** @param {Fog} fog */
export function fogBanner({ word, age, advice }) {
  return h(
    "p.fog-banner",
    {},
    picture(SHAPES.hatch, "ink"),
    h("strong", {}, `${word}. ${age}.`),
    " ",
    h("span", {}, advice),
  );
}

/** @param {Sensor[]} sensors */
export function sensorTrouble(sensors) {
  return sensors.flatMap(({ name, looked_in, health, problem, bad_lines }) => [
    health === "degraded" && h("p.degraded", {}, h("strong", {}, `Sensor degraded: ${vendorName(name)}. `), problem),
    bad_lines > 0 &&
      h("p.damaged.dim", {}, `${vendorName(name)}: skipped ${counted(bad_lines, "damaged line")} in ${looked_in}`),
  ]);
}

/** @param {boolean} hadToken */
export function locked(hadToken) {
  return gate(
    hadToken ? "This link's token is wrong" : "This link has no token",
    h("p", {}, "Open the link that ", h("code", {}, "garrison"), " printed when it started."),
    h("p.dim", {}, "The token in that link keeps other users and other sites away from your sessions."),
  );
}

export function connecting() {
  return h("p.gate.dim", {}, "Connecting to Garrison…");
}

/**
 * @param {string} title
 * @param {Child[]} text
 */
function gate(title, ...text) {
  return h("div.gate", {}, h("h2", {}, title), ...text);
}
