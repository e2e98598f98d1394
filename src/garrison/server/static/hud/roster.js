// All that the map shows, as lists for the keyboard and for screen readers.

import { fogCount } from "../core/hosts.js";
import { abridged } from "./abridge.js";
import { h } from "./dom.js";
import { roomRows } from "./roster/rooms.js";
import { sessionTable } from "./roster/sessions.js";
import { batchRows, connectorRows, groundsRows, hostRows, processRows } from "./roster/things.js";

/** @import { Child } from "./dom.js" */
/** @import { Scene } from "./scene.js" */

/** @param {Scene} scene */
export function roster(scene) {
  const nobody = fogCount(scene.world.hosts) ? "No agents in sight" : "No agents running";
  return h(
    "div.roster",
    {},
    list("Hosts", hostRows(scene), scene),
    part("Sessions", scene.world.sessions.length > 0 ? sessionTable(scene) : h("p.dim", {}, nobody)),
    list("Rooms", roomRows(scene), scene),
    list("Connectors", connectorRows(scene), scene),
    list("Processes", processRows(scene), scene),
    list("Batches", batchRows(scene), scene),
    list("Grounds", groundsRows(scene), scene),
  );
}

/**
 * @param {string} title
 * @param {Child} content
 */
function part(title, content) {
  return h("section", { key: title, "aria-label": title }, h("h2", {}, title), content);
}

/**
 * @param {string} title
 * @param {Child[]} rows
 * @param {Scene} scene
 */
function list(title, rows, scene) {
  return rows.length > 0 && part(title, h("ul", {}, ...abridged(title, rows, scene)));
}
