// The card at the foot of the map while no agent runs.

import { fogCount } from "../core/hosts.js";
import { sensorWords } from "../core/standing.js";
import { keyOf } from "../core/things.js";
import { vendorName } from "../core/words.js";
import { h } from "./dom.js";
import { command, link } from "./inspect/parts.js";

/** @import { Sensor } from "../core/world.js" */
/** @import { Scene } from "./scene.js" */

const TITLE = "No agents running";
const DEMO = "garrison up --demo";

/** @param {Scene} scene */
export function nobodyHome(scene) {
  const { world, census } = scene;
  const unheard = fogCount(world.hosts);
  if (unheard) {
    const why = `Hosts in fog may have some: ${unheard}.`;
    return h("div.gate.brief", { key: "unsure" }, h("h2", {}, "No agents in sight"), h("span", {}, why));
  }
  // The districts, or what the agents left behind, are the news then, so the card shrinks to a line.
  if (world.hosts.length + census.rooms.size + world.connectors.length + world.processes.length > 0) {
    return h(
      "div.gate.brief",
      { key: "brief" },
      h("h2", {}, TITLE),
      link(keyOf("gatehouse"), "Where Garrison looked", scene),
      !world.demo && h("span.dim", {}, "For a demo: ", h("code", {}, DEMO)),
    );
  }
  /** @param {Sensor} sensor */
  const row = (sensor) =>
    h(
      "tr",
      { "data-health": sensor.health },
      h("th", { scope: "row" }, vendorName(sensor.name)),
      h("td", {}, h("code", {}, sensor.looked_in)),
      h("td", {}, sensorWords(sensor, world.sessions)),
    );
  return h(
    "div.gate.empty",
    { key: "empty" },
    h(
      "div.welcome",
      {},
      h("h2", {}, TITLE),
      h("p.dim", {}, "Start one in any terminal, and it walks in. To see a colony at work:"),
      command(DEMO, scene),
      h(
        "p.note.dim",
        {},
        "Agents kept elsewhere? Name their folders under ",
        h("code", {}, "[homes]"),
        " in ",
        h("code", {}, "config.toml"),
        ".",
      ),
    ),
    h("table.looked", {}, h("caption", {}, "Where Garrison looked"), h("tbody", {}, ...world.sensors.map(row))),
  );
}
