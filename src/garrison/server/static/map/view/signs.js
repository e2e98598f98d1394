// What the map has to say, and beside what. Whether there is room to say it is for labels.js to find out.

import { hostName } from "../../core/hosts.js";
import { OUTFITS, STATIONS } from "../../core/posts.js";
import { STAGES } from "../../core/signals.js";
import { bayOf, keyOf, parseKey } from "../../core/things.js";
import { printable, tokens } from "../../core/words.js";
import { TILE, common, contains, grown, inPixels } from "../land/grid.js";
import { LECTERN_DEPTH, ROOM, SPOTS } from "../land/workshop.js";

/** @import { Colour } from "../../art/palette.js" */
/** @import { Station } from "../../core/posts.js" */
/** @import { District } from "../land/district.js" */
/** @import { Box, Point } from "../land/grid.js" */
/** @import { Plan } from "../land/plan.js" */
/** @import { Figure } from "../life/cast.js" */
/** @import { Mark } from "../life/marks.js" */
/** @import { Tableau, Ward } from "../life/tableau.js" */
/** @import { Targets } from "./targets.js" */

/** @typedef {{text: string, colour: Colour, bold?: boolean, large?: boolean}} Run */
/** @typedef {Point & {key: string, mark: Mark, wordFirst: boolean}} Badge It stands on this art pixel. */
/**
 * @typedef {object} Sign
 * @property {string} key
 * @property {number} rank The lowest wins.
 * @property {number} x Its middle, in art pixels.
 * @property {number} y
 * @property {"above" | "on" | "below"} side Of `y`.
 * @property {Run[]} runs
 * @property {Box} [walls] It shifts to the first clear end of these, and not by one line.
 * @property {number} [width] The most that it may take, in art pixels.
 * @property {boolean} [board] It is a district's, and has a frame.
 */

export const Rank = { selected: 0, alerted: 1, room: 2, pawn: 3, rest: 4 };
// Below this zoom, small things are named only if they matter.
export const CLOSE_ZOOM = 1.5;
// In art pixels: what a board may take, however little of its wall is in view.
const BOARD_WIDTH = 14 * TILE;
// In CSS pixels.
const NAME_WIDTH = 140;
// A name goes under the context bar, and under the lectern that its pawn stands behind.
const NAME_DROP = { usual: 5, subagent: 1, lectern: LECTERN_DEPTH + 5 };

/**
 * Worst first.
 * @param {Tableau} tableau
 * @param {Targets} targets
 * @returns {Badge[]}
 */
export function badgesOf({ marks, figures }, targets) {
  const wearers = new Map(figures.map((figure) => [figure.key, figure]));
  return Object.entries(marks).flatMap(([key, mark]) => {
    const target = targets.get(key);
    if (!target) return [];
    const figure = wearers.get(key);
    const lift = key.startsWith(keyOf("anvil")) ? 15 : figure?.burden?.stage === "rot" ? 8 : 0;
    // The word goes towards the middle of the room, and not over the one next door.
    const wordFirst = Boolean(figure && SPOTS[figure.place][figure.slot].x > ROOM.width * TILE * 0.66);
    return [{ key, mark, wordFirst, x: target.x + target.width / 2, y: target.y - lift }];
  });
}

/**
 * @param {Tableau} tableau
 * @param {Plan} plan
 * @param {Targets} targets
 * @param {{zoom: number, hovered: string | null, view: Box}} attention
 * @returns {Sign[]}
 */
export function signsOf(tableau, plan, targets, { zoom, hovered, view }) {
  const { workshops, figures, wards, overflows, marks, selected, streak } = tableau;
  const contested = new Set(workshops.filter(({ contest }) => contest).map(({ room }) => room));
  /** @type {Sign[]} */
  const signs = [];
  /** @param {string} key */
  const isPicked = (key) => key === selected || key === hovered;
  /**
   * @param {string} key
   * @param {number} rank
   * @param {Run[]} runs
   * @param {{drop?: number, width?: number}} [options]
   */
  function under(key, rank, runs, { drop = 0, width } = {}) {
    const target = targets.get(key);
    const own = isPicked(key) ? Rank.selected : marks[key]?.urgent ? Rank.alerted : rank;
    if (!target || (own > Rank.room && zoom < CLOSE_ZOOM)) return;
    const [x, y] = [target.x + target.width / 2, target.y + target.height + drop];
    // From afar, which room is in trouble matters more than who is.
    const final = own === Rank.alerted && zoom < CLOSE_ZOOM ? Rank.pawn : own;
    signs.push({ key, rank: final, x, y, side: "below", runs, width: isPicked(key) ? undefined : width });
  }

  // Most of a large colony is out of view, and this runs on every frame.
  const near = grown(view, ROOM.width * TILE);
  for (const { room, box, name, branch, vacant } of workshops) {
    if (!contains(near, box)) continue;
    const key = keyOf("room", room);
    const runs = [run(name, vacant ? "dim" : "text", true), ...(branch ? [run(branch, "dim")] : [])];
    const rank = key === selected ? Rank.selected : Rank.room;
    signs.push({
      key,
      rank,
      x: box.x + box.width / 2,
      y: box.y + 1,
      side: "on",
      runs,
      width: box.width - 4,
      walls: box,
    });
  }
  for (const figure of figures) {
    const { key, parent, place, room, slot, burden } = figure;
    if (parent && !isPicked(key) && !marks[key]) continue;
    const rank = place === "anvil" && contested.has(room) ? Rank.alerted : Rank.pawn;
    if (zoom < CLOSE_ZOOM && rank === Rank.pawn && !isPicked(key) && !marks[key]) continue;
    const drop = NAME_DROP[place === "lectern" && slot === 0 ? "lectern" : parent ? "subagent" : "usual"];
    under(key, rank, nameOf(figure, isPicked(key)), { drop, width: NAME_WIDTH / zoom });
    const head = targets.get(key);
    if (head && burden?.stage === "unknown" && !parent && !marks[key] && zoom >= CLOSE_ZOOM) {
      const runs = [run("Context unknown", "unknown")];
      signs.push({ key, rank: Rank.rest, x: head.x + head.width / 2, y: head.y, side: "above", runs });
    }
  }
  for (const [place, { machines }] of wards.entries()) {
    const { sockets } = plan.districts[place];
    const pitch = sockets.length > 1 ? Math.abs(sockets[1].x - sockets[0].x) : 4;
    for (const { key, name } of machines) under(key, Rank.rest, [run(name, "text")], { width: pitch * TILE - 1 });
  }
  for (const { x, y, room, keys } of overflows) {
    const worst = keys.map((key) => marks[key]).find((mark) => mark?.urgent);
    const runs = [run(`+${keys.length}`, worst?.colour ?? "text", true)];
    signs.push({ key: keyOf("room", room), rank: Rank.selected, x, y, side: "on", runs });
  }
  for (const key of new Set([selected, hovered])) {
    const station = key && STATIONS[/** @type {Station} */ (parseKey(key).kind)];
    if (station) under(key, Rank.selected, [run(station.word, "text")]);
  }

  const [{ monument }] = plan.districts;
  if (streak !== null && monument) {
    const { x, y, width, height } = inPixels(monument);
    const runs = [run("Streak", "dim"), run(String(streak), streak ? "goldLight" : "dim", true)];
    signs.push({ key: keyOf("gatehouse"), rank: Rank.room, x: x + width / 2, y: y + height + 8, side: "below", runs });
  }
  for (const [place, { host, unhoused }] of wards.entries()) {
    const [bay] = plan.districts[place].bays;
    if (!bay || (zoom < CLOSE_ZOOM && !unhoused)) continue;
    const { x, y, width } = inPixels(bay);
    const runs = [run("Comms and power", "dim"), ...(unhoused ? [run(`+${unhoused}`, "text", true)] : [])];
    signs.push({ key: bayOf(host), rank: Rank.rest, x: x + width / 2, y: y + 1, side: "on", runs });
  }
  return [...wards.flatMap((ward, place) => boardOf(ward, plan.districts[place], view) ?? []), ...signs];
}

/**
 * It hangs on the north wall, and follows the view for as long as any of the yard is in it.
 * @param {Ward} ward
 * @param {District} district
 * @param {Box} view
 * @returns {Sign | null}
 */
function boardOf({ host, news, colour, foggy }, { area, walls, yard }, view) {
  const seen = walls.length > 0 && common(inPixels(yard), view) && common(inPixels(area), view);
  if (!seen) return null;
  return {
    ...{ key: keyOf("host", host), rank: Rank.selected, board: true, width: Math.max(seen.width, BOARD_WIDTH) },
    ...{ x: seen.x + seen.width / 2, y: Math.max(seen.y, area.y * TILE + TILE / 2), side: "on" },
    runs: [{ ...run(hostName(host), "goldLight", true), large: true }, ...(news ? [run(news, colour, foggy)] : [])],
  };
}

/**
 * @param {Figure} figure
 * @param {boolean} isPicked
 */
function nameOf({ name, burden, progress, outfit, faded, tokens: count }, isPicked) {
  const runs = [run(name, faded ? "dim" : "text")];
  if (typeof progress === "number") runs.push(run(`${Math.floor(progress * 100)}%`, "dim"));
  if (isPicked && outfit) runs.push(run(OUTFITS[outfit].word, "dim"));
  if (isPicked && burden && count) runs.push(run(tokens(count), STAGES[burden.stage].colour));
  return runs;
}

/**
 * @param {string} text
 * @param {Colour} colour
 * @returns {Run}
 */
function run(text, colour, bold = false) {
  return { text: printable(text), colour, bold };
}
