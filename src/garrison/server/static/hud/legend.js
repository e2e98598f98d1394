import { bearer } from "../art/bearers.js";
import { TOWER } from "../art/gatehouse.js";
import { METAL_WORKER, subagent } from "../art/helpers.js";
import { GILDED_BOOK } from "../art/loads.js";
import { CONSOLES, GENERATORS } from "../art/machines.js";
import { COATS } from "../art/palette.js";
import { coatOf, pawn } from "../art/pawns.js";
import { WEATHER_ICONS } from "../art/shapes.js";
import { FURNITURE } from "../art/stations.js";
import { burdenOf } from "../core/burdens.js";
import { OUTFITS, STATIONS } from "../core/posts.js";
import { ACTIVITIES, ALERTS, DENIED, LINKS, STAGES, STALE, WAVES, WEATHERS } from "../core/signals.js";
import { capitalised, vendorName } from "../core/words.js";
import { h } from "./dom.js";
import { badge, gauge, picture } from "./marks.js";

/** @import { Colour } from "../art/palette.js" */
/** @import { Sprite } from "../art/sprite.js" */
/** @import { Stage } from "../core/world.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {[Child, string]} Entry */

/** @type {Record<Stage, number | null>} */
const SAMPLE_SHARES = { nimble: 0.3, loaded: 0.65, handoff: 0.9, closeout: 1, rot: 1, unknown: null };

const KEYS = [
  ["Arrows, drag", "Pan the map, or move in a list"],
  ["+ −, wheel", "Zoom; 0 fits the colony"],
  ["N, P", "On the map, select the next or the previous pawn"],
  ["R", "The roster, which lists all that the map shows"],
  ["Escape", "Close the inspector"],
];

export function legend() {
  const { working, idle, ended, unknown } = ACTIVITIES;
  return [
    group(
      "Alerts",
      Object.values(ALERTS).map((signal) => [badge(signal), signal.meaning]),
    ),
    group(
      "Context, against the handoff goal",
      entriesOf(STAGES).map(([stage, { meaning }]) => [burden(stage), meaning]),
    ),
    group(
      "Stations",
      entriesOf(STATIONS).map(([name, { word, meaning }]) => [sample(FURNITURE[name], word), meaning]),
    ),
    group("Others", [
      ...entriesOf(OUTFITS).map(
        ([outfit, { word, meaning }]) => /** @type {Entry} */ ([sample(subagent(outfit, false), word), meaning]),
      ),
      [sample(METAL_WORKER[0], "Worker"), "A classification batch"],
      [sample(CONSOLES.up, "Console"), "An MCP server"],
      [sample(GENERATORS.owned, "Generator"), "A background process"],
      [sample(GILDED_BOOK, "Book"), "A clean handoff; a cyan arc shows who picks it up"],
    ]),
    h(
      "div.wide",
      {},
      h("h2", {}, "Vendors"),
      h(
        "ul.parade",
        {},
        ...Object.keys(COATS).map((vendor) =>
          h("li", {}, picture(pawn(vendor, "south", false), coatOf(vendor)), capitalised(vendorName(vendor))),
        ),
      ),
    ),
    group(
      "Weather",
      entriesOf(WEATHERS).map(([name, meaning]) => [
        sample(WEATHER_ICONS[name], capitalised(name), "text", 2),
        meaning,
      ]),
    ),
    group(
      "Sessions",
      [working, idle, ended, unknown, DENIED].map((signal) => [badge(signal), signal.meaning]),
    ),
    group(
      "Waves, over the easel",
      [WAVES.waiting, WAVES.ready, WAVES.stopped].map((signal) => [badge(signal), signal.meaning]),
    ),
    group("Hosts", [
      [sample(TOWER, "District"), "With remote hosts, each machine has its own walls, gate and bay"],
      ...[...Object.values(LINKS), STALE].map((signal) => /** @type {Entry} */ ([badge(signal), signal.meaning])),
    ]),
    group(
      "Keys",
      KEYS.map(([keys, meaning]) => [keys, meaning]),
    ),
  ];
}

/** @param {Stage} stage */
function burden(stage) {
  const [share, { colour, word }] = [SAMPLE_SHARES[stage], STAGES[stage]];
  const count = burdenOf({ context_stage: stage, context_tokens: share, context_goal: 1 }).scrolls;
  const carrier = bearer(pawn("other", "east", false), count, -1, 0, null)
    .slice(2, -7)
    .map((row) => row.slice(3, 33));
  return h("span.sample", {}, picture(carrier, "other", 1), h("span", {}, word, gauge(share, colour)));
}

/**
 * @param {Sprite} sprite
 * @param {string} word
 * @param {Colour} colour
 */
function sample(sprite, word, colour = "other", zoom = 1) {
  return h("span.sample", {}, picture(sprite, colour, zoom), word);
}

/**
 * @param {string} title
 * @param {Entry[]} entries
 */
function group(title, entries) {
  const items = entries.flatMap(([term, meaning]) => [h("dt", {}, term), h("dd.dim", {}, meaning)]);
  return h("div", {}, h("h2", {}, title), h("dl", {}, ...items));
}

/**
 * @template {string} Key
 * @template Value
 * @param {Record<Key, Value>} table
 */
function entriesOf(table) {
  return /** @type {[Key, Value][]} */ (Object.entries(table));
}
