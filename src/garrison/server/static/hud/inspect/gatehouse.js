import { MONUMENTS } from "../../art/gatehouse.js";
import { LOCAL } from "../../core/hosts.js";
import { sensorWords, streakWords } from "../../core/standing.js";
import { counted, vendorName } from "../../core/words.js";
import { h } from "../dom.js";
import { handoffEntries } from "./handoffs.js";
import { NOTHING, chapter, entries, lastRead, likeness, note } from "./parts.js";

/** @import { Sensor, Session } from "../../core/world.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Sheet } from "./parts.js" */

const START = "Start an agent. If yours keep their files elsewhere, name the folders under `[homes]` in `config.toml`.";

/**
 * @param {Scene} scene
 * @returns {Sheet}
 */
export function gatehouseSheet(scene) {
  const { world } = scene;
  const sessions = scene.census.sessionsOn(LOCAL);
  const handoffs = world.handoffs.filter(({ host }) => host === LOCAL);
  const read = world.sensors.filter(({ health }) => health === "ok").length;
  return {
    portrait: likeness(world.handoff_streak ? MONUMENTS.gilded : MONUMENTS.plain),
    title: "Gatehouse",
    subtitle: "The streak, and the watch",
    host: LOCAL,
    state: [streakWords(world), note("Context rot breaks the streak.")],
    evidence: [`${read} of ${counted(world.sensors.length, "sensor")} reading`, lastRead(LOCAL, scene)],
    facts: [
      chapter("Recent handoffs", handoffEntries(handoffs, scene) || note("None")),
      chapter("Where Garrison looked", lookouts(world.sensors, sessions)),
    ],
    alerts: [],
    advice: sensorAdvice(world.sensors) ?? (sessions.length ? NOTHING : START),
  };
}

/**
 * @param {Sensor[]} sensors
 * @param {Session[]} sessions Those of the same host.
 */
export function lookouts(sensors, sessions) {
  return entries(sensors.map((sensor) => lookout(sensor, sessions)));
}

/**
 * @param {Sensor} sensor
 * @param {Session[]} sessions
 */
function lookout(sensor, sessions) {
  const { name, health, looked_in, problem, bad_lines } = sensor;
  return h(
    "li.lookout",
    { key: `${name} ${looked_in}`, "data-health": health },
    h("div", {}, vendorName(name), h("span.found.dim", {}, ` ${sensorWords(sensor, sessions)}`)),
    note(h("code", {}, looked_in)),
    problem && note(problem),
    bad_lines > 0 && note(`Skipped ${counted(bad_lines, "damaged line")}`),
  );
}

/** @param {Sensor[]} sensors */
export function sensorAdvice(sensors) {
  const degraded = sensors.filter(({ health }) => health === "degraded").map(({ name }) => vendorName(name));
  return degraded.length ? `Check on ${degraded.join(" and ")} in the terminal: what you see may be incomplete.` : null;
}
