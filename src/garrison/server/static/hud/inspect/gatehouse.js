import { MONUMENTS } from "../../art/gatehouse.js";
import { sensorWords, streakWords } from "../../core/standing.js";
import { counted, vendorName } from "../../core/words.js";
import { h } from "../dom.js";
import { handoffEntries } from "./handoffs.js";
import { NOTHING, chapter, entries, lastRead, likeness, note } from "./parts.js";

/** @import { Sensor, World } from "../../core/world.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Sheet } from "./parts.js" */

/**
 * @param {Scene} scene
 * @returns {Sheet}
 */
export function gatehouseSheet(scene) {
  const { world } = scene;
  const read = world.sensors.filter(({ health }) => health === "ok").length;
  return {
    portrait: likeness(world.handoff_streak ? MONUMENTS.gilded : MONUMENTS.plain),
    title: "Gatehouse",
    subtitle: "The streak, and the watch",
    state: [streakWords(world), note("Context rot breaks the streak.")],
    evidence: [`${read} of ${counted(world.sensors.length, "sensor")} reading`, lastRead(scene)],
    facts: [
      chapter("Recent handoffs", handoffEntries(world.handoffs, scene) || note("None")),
      chapter("Where Garrison looked", entries(world.sensors.map((sensor) => lookout(sensor, world)))),
    ],
    alerts: [],
    advice: adviceOn(world),
  };
}

/**
 * @param {Sensor} sensor
 * @param {World} world
 */
function lookout(sensor, world) {
  const { name, health, looked_in, problem, bad_lines } = sensor;
  return h(
    "li.lookout",
    { key: `${name} ${looked_in}`, "data-health": health },
    h("div", {}, vendorName(name), h("span.found.dim", {}, ` ${sensorWords(sensor, world)}`)),
    note(h("code", {}, looked_in)),
    problem && note(problem),
    bad_lines > 0 && note(`Skipped ${counted(bad_lines, "damaged line")}`),
  );
}

/** @param {World} world */
function adviceOn({ sensors, sessions }) {
  const degraded = sensors.filter(({ health }) => health === "degraded").map(({ name }) => vendorName(name));
  if (degraded.length) return `Check on ${degraded.join(" and ")} in the terminal: what you see may be incomplete.`;
  if (sessions.length) return NOTHING;
  return "Start an agent. If yours keep their files elsewhere, name the folders under `[homes]` in `config.toml`.";
}
