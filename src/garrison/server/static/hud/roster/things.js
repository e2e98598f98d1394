// The roster's rows for all that is neither a session nor a room.

import { MONUMENTS } from "../../art/gatehouse.js";
import { METAL_WORKER } from "../../art/helpers.js";
import { CONSOLES, GENERATORS } from "../../art/machines.js";
import { SHAPES } from "../../art/shapes.js";
import { LOCAL, hostName, hostSignal, onHost } from "../../core/hosts.js";
import { roomOf } from "../../core/rooms.js";
import { BATCHES } from "../../core/signals.js";
import {
  batchProgress,
  bayWords,
  connectorSignal,
  hostHeadcount,
  portsOf,
  processSignal,
  streakWords,
} from "../../core/standing.js";
import { keyOf } from "../../core/things.js";
import { age, bytes, capitalised, counted, dotted, vendorName } from "../../core/words.js";
import { h, kept } from "../dom.js";
import { badge, picture } from "../marks.js";

/** @import { Sprite } from "../../art/sprite.js" */
/** @import { Placed } from "../../core/rooms.js" */
/** @import { Signal } from "../../core/signals.js" */
/** @import { Actions, Scene } from "../scene.js" */

/**
 * @typedef {object} Thing
 * @property {string} key
 * @property {Sprite} sprite
 * @property {string} name
 * @property {string} kind
 * @property {Signal} [signal]
 * @property {string} state
 * @property {string} detail
 * @property {string} [place]
 */

/**
 * None for a machine that is watched alone.
 * @param {Scene} scene
 */
export function hostRows(scene) {
  const { world, census, now } = scene;
  return [...(world.hosts.length ? census.hosts.values() : [])].map((host) =>
    listed(scene, {
      key: keyOf("host", host.name),
      sprite: SHAPES.keep,
      name: hostName(host.name),
      kind: capitalised(host.mode ?? "local"),
      signal: hostSignal(host),
      state: host.read_at ? `heard ${age(host.read_at, now)} ago` : "never reached",
      detail: hostHeadcount(host, census),
      place: host.problem ?? "",
    }),
  );
}

/** @param {Scene} scene */
export function connectorRows(scene) {
  const { world, census, now } = scene;
  return world.connectors.map((connector) =>
    listed(scene, {
      key: keyOf("connector", connector.id),
      sprite: CONSOLES[connector.state],
      name: connector.name,
      kind: vendorName(connector.vendor),
      signal: connectorSignal(connector, census),
      state: age(connector.since, now),
      detail: capitalised(connector.evidence ?? ""),
      place: connector.worktree ? census.place(roomOf(connector)) : onHost(connector.host, "Every project"),
    }),
  );
}

/** @param {Scene} scene */
export function processRows(scene) {
  return scene.world.processes.map((process) =>
    listed(scene, {
      key: keyOf("process", process.id),
      sprite: process.orphaned_at ? GENERATORS.orphan : GENERATORS.owned,
      name: process.program,
      kind: `pid ${process.pid}`,
      signal: processSignal(process),
      state: age(process.orphaned_at ?? process.started_at, scene.now),
      detail: dotted(process.memory_bytes !== null && bytes(process.memory_bytes), portsOf(process)),
      place: placeOf(process, scene),
    }),
  );
}

/** @param {Scene} scene */
export function batchRows(scene) {
  return scene.world.batches.map((batch) =>
    listed(scene, {
      key: keyOf("batch", batch.id),
      sprite: METAL_WORKER[0],
      name: batch.name,
      kind: "Classification",
      signal: BATCHES[batch.state],
      state: batch.needs_review ? `${batch.needs_review} to review` : "",
      detail: batchProgress(batch).words,
      place: placeOf(batch, scene),
    }),
  );
}

/** @param {Scene} scene */
export function groundsRows(scene) {
  const { world } = scene;
  const degraded = world.sensors.filter(({ health }) => health === "degraded").length;
  return [
    listed(scene, {
      key: keyOf("gatehouse"),
      sprite: world.handoff_streak ? MONUMENTS.gilded : MONUMENTS.plain,
      name: "Gatehouse",
      kind: "The streak, and the watch",
      state: streakWords(world),
      detail: dotted(counted(world.sensors.length, "sensor"), degraded > 0 && `${degraded} degraded`),
    }),
    listed(scene, {
      key: keyOf("bay"),
      sprite: CONSOLES.unused,
      name: "Comms and power",
      kind: "The bay",
      state: bayWords(LOCAL, scene.census),
      detail: "",
    }),
  ];
}

/**
 * @param {Placed} thing
 * @param {Scene} scene
 */
function placeOf(thing, { census }) {
  if (thing.worktree) return census.place(roomOf(thing));
  return thing.host === LOCAL ? "" : thing.host;
}

/**
 * @param {Scene} scene
 * @param {Thing} thing
 */
function listed({ selected, act }, thing) {
  return kept(thing.key, row, { ...thing, act, isSelected: thing.key === selected });
}

/** @param {Thing & {act: Actions, isSelected: boolean}} facts */
function row({ key, sprite, name, kind, signal, state, detail, place, act, isSelected }) {
  return h(
    "li.line.thing",
    { onclick: () => act.visit(key), "data-selected": isSelected },
    h(
      "span.identity",
      {},
      h("span.face", {}, picture(sprite, "other")),
      h(
        "span.lines",
        {},
        h("button.name.cut", { "aria-current": isSelected, "data-key": key }, name),
        h("span.dim.cut", {}, kind),
      ),
    ),
    h("span.doing", {}, signal && badge(signal), " ", h("span.dim.cut", {}, state)),
    h("span.context.dim.cut", {}, detail),
    h("span.place", {}, h("span.cut", {}, place)),
  );
}
