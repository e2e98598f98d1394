// What the map has to say, and beside what. Whether there is room to say it is for labels.js to find out.

import { OUTFITS, STATIONS } from "../../core/posts.js";
import { STAGES } from "../../core/signals.js";
import { keyOf, parseKey } from "../../core/things.js";
import { printable, tokens } from "../../core/words.js";
import { TILE, inPixels } from "../land/grid.js";
import { LECTERN_DEPTH, ROOM, SPOTS } from "../land/workshop.js";

/** @import { Colour } from "../../art/palette.js" */
/** @import { Station } from "../../core/posts.js" */
/** @import { Box, Point } from "../land/grid.js" */
/** @import { Plan } from "../land/plan.js" */
/** @import { Figure } from "../life/cast.js" */
/** @import { Mark } from "../life/marks.js" */
/** @import { Tableau } from "../life/tableau.js" */
/** @import { Targets } from "./targets.js" */

/** @typedef {{text: string, colour: Colour, bold?: boolean}} Run */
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
 */

export const Rank = { selected: 0, alerted: 1, room: 2, pawn: 3, rest: 4 };
// Below this zoom, small things are named only if they matter.
export const CLOSE_ZOOM = 1.5;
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
 * @param {{zoom: number, hovered: string | null}} attention
 * @returns {Sign[]}
 */
export function signsOf(tableau, plan, targets, { zoom, hovered }) {
  const { workshops, figures, machines, overflows, marks, selected, streak, unhoused } = tableau;
  const contested = new Set(workshops.filter(({ contest }) => contest).map(({ worktree }) => worktree));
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

  for (const { worktree, box, name, branch, vacant } of workshops) {
    const key = keyOf("room", worktree);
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
    const { key, parent, place, worktree, slot, burden } = figure;
    if (parent && !isPicked(key) && !marks[key]) continue;
    const rank = place === "anvil" && contested.has(worktree) ? Rank.alerted : Rank.pawn;
    if (zoom < CLOSE_ZOOM && rank === Rank.pawn && !isPicked(key) && !marks[key]) continue;
    const drop = NAME_DROP[place === "lectern" && slot === 0 ? "lectern" : parent ? "subagent" : "usual"];
    under(key, rank, nameOf(figure, isPicked(key)), { drop, width: NAME_WIDTH / zoom });
    const head = targets.get(key);
    if (head && burden?.stage === "unknown" && !parent && !marks[key] && zoom >= CLOSE_ZOOM) {
      const runs = [run("Context unknown", "unknown")];
      signs.push({ key, rank: Rank.rest, x: head.x + head.width / 2, y: head.y, side: "above", runs });
    }
  }
  const pitch = plan.sockets.length > 1 ? Math.abs(plan.sockets[1].x - plan.sockets[0].x) : 4;
  for (const { key, name } of machines) under(key, Rank.rest, [run(name, "text")], { width: pitch * TILE - 1 });
  for (const { x, y, worktree, keys } of overflows) {
    const worst = keys.map((key) => marks[key]).find((mark) => mark?.urgent);
    const runs = [run(`+${keys.length}`, worst?.colour ?? "text", true)];
    signs.push({ key: keyOf("room", worktree), rank: Rank.selected, x, y, side: "on", runs });
  }
  for (const key of new Set([selected, hovered])) {
    const station = key && STATIONS[/** @type {Station} */ (parseKey(key).kind)];
    if (station) under(key, Rank.selected, [run(station.word, "text")]);
  }

  if (streak !== null) {
    const { x, y, width, height } = inPixels(plan.monument);
    const runs = [run("Streak", "dim"), run(String(streak), streak ? "goldLight" : "dim", true)];
    signs.push({ key: keyOf("gatehouse"), rank: Rank.room, x: x + width / 2, y: y + height + 8, side: "below", runs });
  }
  if (plan.bays.length && (zoom >= CLOSE_ZOOM || unhoused)) {
    const { x, y, width } = inPixels(plan.bays[0]);
    const runs = [run("Comms and power", "dim"), ...(unhoused ? [run(`+${unhoused}`, "text", true)] : [])];
    signs.push({ key: keyOf("bay"), rank: Rank.rest, x: x + width / 2, y: y + 1, side: "on", runs });
  }
  return signs;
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
