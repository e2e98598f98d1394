// A* over the tiles, in eight directions.

import { isWalkable } from "./grid.js";
import { Heap } from "./heap.js";

/** @import { Land, Point } from "./grid.js" */

const MOVES = [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((x) => ({ x, y }))).filter(({ x, y }) => x || y);

/**
 * A shortest way, with both its ends; null if there is none.
 * @param {Land} land
 * @param {Point} from
 * @param {Point} to
 * @returns {Point[] | null}
 */
export function findPath(land, from, to) {
  if (!isWalkable(land, from.x, from.y) || !isWalkable(land, to.x, to.y)) return null;
  /** @typedef {Point & {cost: number, previous: Visit | null}} Visit */
  /** @type {Heap<Visit>} */
  const open = new Heap();
  const cheapest = new Map([[from.y * land.width + from.x, 0]]);
  open.push({ x: from.x, y: from.y, cost: 0, previous: null }, 0);

  for (let here = open.pop(); here; here = open.pop()) {
    if (here.x === to.x && here.y === to.y) {
      const path = [];
      for (let /** @type {Visit | null} */ step = here; step; step = step.previous) path.push({ x: step.x, y: step.y });
      return path.reverse();
    }
    for (const move of MOVES) {
      const [x, y] = [here.x + move.x, here.y + move.y];
      // A diagonal needs both of the tiles beside it, or it would cut a corner.
      if (!isWalkable(land, x, y) || !isWalkable(land, x, here.y) || !isWalkable(land, here.x, y)) continue;
      const cost = here.cost + (move.x && move.y ? Math.SQRT2 : 1);
      if (cost >= (cheapest.get(y * land.width + x) ?? Infinity)) continue;
      cheapest.set(y * land.width + x, cost);
      open.push({ x, y, cost, previous: here }, cost + octile(x - to.x, y - to.y));
    }
  }
  return null;
}

/**
 * The length of the way if nothing were in it.
 * @param {number} across
 * @param {number} down
 */
function octile(across, down) {
  const [a, b] = [Math.abs(across), Math.abs(down)];
  return Math.max(a, b) + (Math.SQRT2 - 1) * Math.min(a, b);
}
