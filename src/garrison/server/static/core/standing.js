// How each thing on the map stands, in the signal and the few words that the roster and the inspector share.

import { ACTIVITIES, ALERTS, CONNECTORS, RUNNING, alertSignal } from "./signals.js";
import { counted } from "./words.js";

/** @import { Census } from "./census.js" */
/** @import { BackgroundProcess, Batch, Connector, Host, Sensor, Session, World } from "./world.js" */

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
 * Of its root sessions, as in the headline.
 * @param {Host} host
 * @param {Census} census
 */
export function hostHeadcount({ name, link }, census) {
  const roots = census.sessionsOn(name).filter(({ parent_id }) => !parent_id);
  if (link === "connected") return headcount(roots) || "No agents running";
  return roots.length ? `Had ${counted(roots.length, "session")}` : "Sessions unknown";
}

/**
 * @param {string} room
 * @param {Census} census
 */
export function roomStanding(room, census) {
  const sessions = census.occupantsOf(room).map(({ session }) => session);
  const batches = census.batchesIn(room);
  const worst = census.alertsIn(room).find(({ severity, silence }) => severity !== "notice" && !silence);
  const who = [headcount(sessions), batches.length && counted(batches.length, "batch", "batches")];
  return { sessions, batches, worst, words: who.filter(Boolean).join(", ") || "Vacant" };
}

/**
 * One that is down takes the colour of its alert, which is milder while nobody works with it.
 * @param {Connector} connector
 * @param {Census} census
 */
export function connectorSignal({ id, state }, census) {
  const alert = census.faultsOf(id).find(({ kind }) => kind === "ConnectorDown");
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

/**
 * @param {string} host
 * @param {Census} census
 */
export function bayWords(host, census) {
  if (!census.isHeard(host)) return "Unknown";
  const [connectors, processes] = [census.connectorsOn(host), census.processesOn(host)];
  return `${counted(connectors.length, "connector")}, ${counted(processes.length, "process", "processes")}`;
}

/** @param {World} world */
export function streakWords({ handoff_streak }) {
  return handoff_streak ? `${counted(handoff_streak, "clean handoff")} in a row` : "No handoff streak";
}

/**
 * @param {Sensor} sensor
 * @param {Session[]} sessions Those of its host.
 */
export function sensorWords({ name, health }, sessions) {
  if (health !== "ok") return health === "absent" ? "Not there" : "Degraded";
  const found = sessions.filter(({ vendor }) => vendor === name).length;
  return found ? counted(found, "session") : "Nothing recent";
}
