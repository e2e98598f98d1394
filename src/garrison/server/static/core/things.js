// Whatever can be selected has a key, which the map and the HUD share: its kind, a colon, and its id.

import { LOCAL } from "./hosts.js";

/** @import { Station } from "./posts.js" */
/** @import { Alert } from "./world.js" */

/**
 * A station has the id of its room. A host's is its name, and so is its bay's. Our gatehouse and our bay have none.
 * @typedef {"session" | "room" | Station | "connector" | "process" | "batch" | "gatehouse" | "bay" | "host"} Kind
 */

/** @param {Kind} kind */
export function keyOf(kind, id = "") {
  return `${kind}:${id}`;
}

/** @param {string} host */
export function bayOf(host) {
  return keyOf("bay", host === LOCAL ? "" : host);
}

/** @param {string} key */
export function parseKey(key) {
  const colon = key.indexOf(":");
  return { kind: /** @type {Kind} */ (key.slice(0, colon)), id: key.slice(colon + 1) };
}

/**
 * What choosing an alert selects.
 * @param {Alert} alert
 */
export function subjectOf({ kind, subject, subagent, sessions }) {
  if (subject) return keyOf(kind === "ConnectorDown" ? "connector" : "process", subject);
  return keyOf("session", subagent ?? sessions[0]);
}
