// What the page says when it has no sessions to show, or cannot vouch for those it has.

import { SHAPES } from "../art/shapes.js";
import { counted, vendorName } from "../core/words.js";
import { h } from "./dom.js";
import { picture } from "./marks.js";

/** @import { Fog } from "../core/freshness.js" */
/** @import { Sensor } from "../core/world.js" */
/** @import { Child } from "./dom.js" */

const FOUND = { ok: "Nothing recent", absent: "Not there", degraded: "Degraded" };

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

/** @param {Sensor[]} sensors */
export function nobodyHome(sensors) {
  /** @param {Sensor} sensor */
  const row = ({ name, looked_in, health }) =>
    h(
      "tr",
      { "data-health": health },
      h("th", { scope: "row" }, vendorName(name)),
      h("td", {}, h("code", {}, looked_in)),
      h("td", {}, FOUND[health]),
    );
  return gate(
    "No agents running",
    h("p.dim", {}, "Start one in any terminal, and it appears here."),
    h("table.looked", {}, h("caption", {}, "Where Garrison looked"), h("tbody", {}, ...sensors.map(row))),
    h(
      "p.dim",
      {},
      "Agents kept elsewhere? Name their folders under ",
      h("code", {}, "[homes]"),
      " in ",
      h("code", {}, "config.toml"),
      ".",
    ),
  );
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
