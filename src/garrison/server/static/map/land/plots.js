// Which plot each room stands on. A room never moves; a newcomer goes beside its repository's other worktrees
// if it can, and otherwise wherever keeps the colony most compact.

import { groupBy } from "../../core/groups.js";
import { around, box, contains } from "./grid.js";

/** @import { Room } from "../../core/rooms.js" */
/** @import { Box, Point } from "./grid.js" */

/**
 * By the room's id. A plot's x and y count plots, not tiles.
 * @param {Room[]} rooms Those of one host.
 * @param {Map<string, Point>} before
 * @param {number} columns The most that there may be.
 * @param {Box} [walls] The plots that are used up before any beyond them.
 * @returns {Map<string, Point>}
 */
export function assignPlots(rooms, before = new Map(), columns = Infinity, walls) {
  const present = new Set(rooms.map(({ id }) => id));
  const plots = new Map([...before].filter(([id]) => present.has(id)));
  let needed = 0;
  while (capacity(needed, columns) < rooms.length) needed++;

  const families = [...groupBy(rooms, ({ repository }) => repository).values()];
  // Large families first, while there are still whole rows.
  for (const family of families.sort((a, b) => b.length - a.length)) {
    for (const room of family.filter(({ id }) => !plots.has(id))) {
      const taken = [...plots.values()].map(({ x, y }) => box(x, y, 1, 1));
      const built = taken.length ? [around(taken)] : [];
      const siblings = family.flatMap(({ id }) => plots.get(id) ?? []);
      const choice = least(freePlots(taken, columns), (plot) => [
        Number(walls !== undefined && !contains(walls, plot)),
        Math.min(...siblings.map(({ x, y }) => Math.abs(x - plot.x) + Math.abs(y - plot.y))),
        Math.max(needed, sizeClass(around([...built, box(plot.x, plot.y, 1, 1)]))),
        Number(!siblings.some(({ y }) => y === plot.y)),
      ]);
      plots.set(room.id, choice);
    }
  }
  return plots;
}

/**
 * The colony grows a column, then a row: class 0 is 1x1, and then come 2x1, 2x2, 3x2 and so on.
 * @param {Box} plots
 */
function sizeClass({ width, height }) {
  return Math.max(2 * width - 3, 2 * height - 2);
}

/**
 * @param {number} size A size class.
 * @param {number} columns
 */
function capacity(size, columns) {
  return Math.min(columns, Math.floor((size + 3) / 2)) * Math.floor((size + 2) / 2);
}

/**
 * In reading order, as far as one beyond those taken.
 * @param {Point[]} taken
 * @param {number} columns
 */
function freePlots(taken, columns) {
  const width = Math.min(columns, Math.max(-1, ...taken.map(({ x }) => x)) + 2);
  const height = Math.max(-1, ...taken.map(({ y }) => y)) + 2;
  const all = Array.from({ length: width * height }, (_, at) => ({ x: at % width, y: Math.floor(at / width) }));
  const used = new Set(taken.map(({ x, y }) => y * width + x));
  return all.filter((_, at) => !used.has(at));
}

/**
 * The first option with the lowest costs; a later cost only breaks a tie.
 * @template T
 * @param {T[]} options
 * @param {(option: T) => number[]} costsOf
 */
function least(options, costsOf) {
  const priced = options.map((option) => ({ option, costs: costsOf(option) }));
  return priced.reduce((best, next) => {
    const differs = next.costs.findIndex((cost, place) => cost !== best.costs[place]);
    return differs >= 0 && next.costs[differs] < best.costs[differs] ? next : best;
  }).option;
}
