// The frame round whatever is selected: who it is, its state, the evidence, its own facts, and the next action.

import { SHAPES } from "../art/shapes.js";
import { LOCAL } from "../core/hosts.js";
import { parseKey } from "../core/things.js";
import { duration } from "../core/words.js";
import { h } from "./dom.js";
import { batchSheet } from "./inspect/batch.js";
import { gatehouseSheet } from "./inspect/gatehouse.js";
import { hostFact, hostSheet } from "./inspect/host.js";
import { baySheet, connectorSheet, processSheet } from "./inspect/machines.js";
import { NOTHING, fact, nextAction, note } from "./inspect/parts.js";
import { roomSheet } from "./inspect/room.js";
import { sessionSheet } from "./inspect/session.js";
import { stationSheet } from "./inspect/station.js";
import { picture } from "./marks.js";
import { renameForm } from "./rename.js";

/** @import { Sheet } from "./inspect/parts.js" */
/** @import { Scene } from "./scene.js" */
/** @typedef {{key: string, sheet: Sheet, at: number}} Sighting */

const CLOSE = picture(SHAPES.close, "dim");
const UNHEARD = "Its host is not heard, so this may be out of date. The host's inspector says what to do.";

/** It remembers what it last showed, so that it can name a thing that has left the World. */
export function inspector() {
  /** @type {Sighting | undefined} */
  let last;

  /**
   * @param {string} key
   * @param {Scene} scene
   */
  return (key, scene) => {
    const sheet = sheetOf(key, scene);
    if (sheet) last = { key, sheet, at: scene.now };
    return framed(key, sheet ?? departed(last?.key === key ? last : undefined, scene), !sheet, scene);
  };
}

/**
 * @param {string} key
 * @param {Scene} scene
 */
function sheetOf(key, scene) {
  const { kind, id } = parseKey(key);
  switch (kind) {
    case "session":
      return sessionSheet(id, scene);
    case "room":
      return roomSheet(id, scene);
    case "connector":
      return connectorSheet(id, scene);
    case "process":
      return processSheet(id, scene);
    case "batch":
      return batchSheet(id, scene);
    case "gatehouse":
      return gatehouseSheet(scene);
    case "bay":
      return baySheet(id || LOCAL, scene);
    case "host":
      return hostSheet(id, scene);
    default:
      return stationSheet(kind, id, scene);
  }
}

/**
 * @param {Sighting | undefined} last
 * @param {Scene} scene
 * @returns {Sheet}
 */
function departed(last, { now, census }) {
  // A lost host takes its processes off the map, which is not to say that they have ended.
  const isHidden = !census.isHeard(last?.sheet.host ?? LOCAL);
  return {
    portrait: last?.sheet.portrait ?? picture(SHAPES.hatch, "unknown"),
    title: last?.sheet.title ?? "Gone",
    subtitle: last?.sheet.subtitle ?? "",
    host: last?.sheet.host,
    state: [isHidden ? "Out of sight" : "No longer in the colony"],
    evidence: [
      isHidden ? "Its host is not heard" : "The latest reading does not have it",
      last && note(`Last seen ${duration(now - last.at)} ago`),
    ],
    facts: [],
    alerts: [],
    advice: `${NOTHING} It shows here again if it comes back.`,
  };
}

/**
 * @param {string} key
 * @param {Sheet} sheet
 * @param {boolean} isGone
 * @param {Scene} scene
 */
function framed(key, sheet, isGone, scene) {
  const { kind, id } = parseKey(key);
  const { act, renaming } = scene;
  const canRename = kind === "session" && !isGone;
  const facts = [
    fact("State", ...sheet.state),
    sheet.host ? hostFact(sheet.host, scene) : [],
    fact("Evidence", ...sheet.evidence),
    ...sheet.facts,
  ].flat();
  const rename = { onclick: renaming ? act.stopRenaming : act.startRenaming, "aria-expanded": Boolean(renaming) };
  return [
    h(
      "header",
      { "data-kind": kind, "data-gone": isGone },
      h("span.portrait", {}, sheet.portrait),
      h("h2", { tabindex: -1 }, sheet.title),
      h("p.subtitle.dim", {}, sheet.subtitle),
      h(
        "div.tools",
        {},
        canRename && h("button.quiet.renamer", rename, "Rename"),
        h("button.quiet", { onclick: act.close, "aria-label": "Close", title: "Close (Escape)" }, CLOSE),
      ),
    ),
    canRename && renaming && renameForm(id, sheet.title, scene),
    h(
      "div.scroller",
      { key, tabindex: 0, role: "group", "aria-label": `About ${sheet.title}` },
      h("dl.facts", {}, ...facts),
    ),
    nextAction(scene.census.isHeard(sheet.host ?? LOCAL) ? sheet : { ...sheet, advice: UNHEARD }),
  ];
}
