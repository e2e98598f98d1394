// How each thing on the map stands, in the signal and the few words that the roster and the inspector share.

import { alertsIn } from "./census.js";
import { ACTIVITIES, ALERTS, CONNECTORS, RUNNING, alertSignal } from "./signals.js";
import { counted } from "./words.js";

/** @import { Census } from "./census.js" */
/** @import { BackgroundProcess, Batch, Connector, Sensor, Session, World } from "./world.js" */

/**
 * "2 working, 1 idle".
 * @param {Session[]} sessions
 */
export function headcount(sessions) {
  const counts = Object.entries(ACTIVITIES).flatMap(([activity, { word }]) => {
    const count = sessions.filter((session) => session.activity === activity).length;
    return count ? `${count} ${word.toLowerCase()}` : [];
  });
  return counts.join(", ");
}

/**
 * @param {string} worktree
 * @param {World} world
 * @param {Census} census
 */
export function roomStanding(worktree, world, census) {
  const sessions = census.occupantsOf(worktree).map(({ session }) => session);
  const batches = world.batches.filter((batch) => (batch.worktree ?? "") === worktree);
  const worst = alertsIn(world.alerts, worktree, census).find(({ severity }) => severity !== "notice");
  const who = [headcount(sessions), batches.length === 1 ? "1 batch" : batches.length && `${batches.length} batches`];
  return { sessions, batches, worst, words: who.filter(Boolean).join(", ") || "Vacant" };
}

/**
 * One that is down takes the colour of its alert, which is milder while nobody works with it.
 * @param {Connector} connector
 * @param {World} world
 */
export function connectorSignal({ id, state }, { alerts }) {
  const alert = alerts.find(({ kind, subject }) => kind === "ConnectorDown" && subject === id);
  return alert ? alertSignal(alert) : CONNECTORS[state];
}

/** @param {BackgroundProcess} process */
export function processSignal({ orphaned_at }) {
  return orphaned_at ? ALERTS.OrphanProcess : RUNNING;
}

/** @param {BackgroundProcess} process */
export function portsOf({ ports }) {
  return ports.length ? `${ports.length === 1 ? "port" : "ports"} ${ports.join(", ")}` : "";
}

/** @param {Batch} batch */
export function batchProgress({ done, total }) {
  if (total === null) return { share: null, words: `${counted(done, "item")} of an unknown total` };
  return { share: total ? done / total : 1, words: `${done.toLocaleString("en")} of ${counted(total, "item")}` };
}

/** @param {World} world */
export function bayWords({ connectors, processes }) {
  const running = `${processes.length} ${processes.length === 1 ? "process" : "processes"}`;
  return `${counted(connectors.length, "connector")}, ${running}`;
}

/** @param {World} world */
export function streakWords({ handoff_streak }) {
  return handoff_streak ? `${counted(handoff_streak, "clean handoff")} in a row` : "No handoff streak";
}

/**
 * @param {Sensor} sensor
 * @param {World} world
 */
export function sensorWords({ name, health }, { sessions }) {
  if (health !== "ok") return health === "absent" ? "Not there" : "Degraded";
  const found = sessions.filter(({ vendor }) => vendor === name).length;
  return found ? counted(found, "session") : "Nothing recent";
}
