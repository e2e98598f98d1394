// All that the map shows, as lists for the keyboard and for screen readers.

import { h } from "./dom.js";
import { roomRows } from "./roster/rooms.js";
import { sessionTable } from "./roster/sessions.js";
import { batchRows, connectorRows, groundsRows, processRows } from "./roster/things.js";

/** @import { Child } from "./dom.js" */
/** @import { Scene } from "./scene.js" */

/** @param {Scene} scene */
export function roster(scene) {
  return h(
    "div.roster",
    {},
    part("Sessions", scene.world.sessions.length > 0 ? sessionTable(scene) : h("p.dim", {}, "No agents running")),
    list("Rooms", roomRows(scene)),
    list("Connectors", connectorRows(scene)),
    list("Processes", processRows(scene)),
    list("Batches", batchRows(scene)),
    list("Grounds", groundsRows(scene)),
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
 */
function list(title, rows) {
  return rows.length > 0 && part(title, h("ul", {}, ...rows));
}
