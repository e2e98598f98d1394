// Which plot each room stands on. A room never moves; a newcomer goes beside its repository's other worktrees
// if it can, and otherwise wherever keeps the colony most compact.

import { around, box } from "./grid.js";

/** @import { Room } from "../../core/rooms.js" */
/** @import { Point } from "./grid.js" */

/**
 * By worktree. A plot's x and y count plots, not tiles.
 * @param {Room[]} rooms
 * @param {Map<string, Point>} before
 * @param {number} columns The most that there may be.
 * @returns {Map<string, Point>}
 */
export function assignPlots(rooms, before = new Map(), columns = Infinity) {
  const plots = new Map([...before].filter(([worktree]) => rooms.some((room) => room.worktree === worktree)));
  let needed = 0;
  while (capacity(needed, columns) < rooms.length) needed++;

  const repositories = [...new Set(rooms.map(({ repository }) => repository))];
  const families = repositories.map((name) => rooms.filter(({ repository }) => repository === name));
  // Large families first, while there are still whole rows.
  for (const family of families.sort((a, b) => b.length - a.length)) {
    for (const room of family.filter(({ worktree }) => !plots.has(worktree))) {
      const taken = [...plots.values()];
      const siblings = family.flatMap(({ worktree }) => plots.get(worktree) ?? []);
      const choice = least(freePlots(taken, columns), (plot) => [
        Math.min(...siblings.map(({ x, y }) => Math.abs(x - plot.x) + Math.abs(y - plot.y))),
        Math.max(needed, sizeClass([...taken, plot])),
        Number(!siblings.some(({ y }) => y === plot.y)),
      ]);
      plots.set(room.worktree, choice);
    }
  }
  return plots;
}

/**
 * The colony grows a column, then a row: class 0 is 1x1, and then come 2x1, 2x2, 3x2 and so on.
 * @param {Point[]} plots
 */
function sizeClass(plots) {
  const { width, height } = around(plots.map(({ x, y }) => box(x, y, 1, 1)));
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
  return all.filter((plot) => !taken.some(({ x, y }) => x === plot.x && y === plot.y));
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
