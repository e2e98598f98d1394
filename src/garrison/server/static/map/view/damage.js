// Between two ticks only those who walk change, so only the parts of the screen round them are drawn again.

import { around, box, grown } from "../land/grid.js";
import { BADGE_MARGIN } from "./labels.js";

/** @import { Box, Point } from "../land/grid.js" */
/** @import { Walker } from "../life/crowd.js" */
/** @import { Lettering } from "./labels.js" */

/**
 * All that a figure at this point can draw on, in art pixels.
 * @param {Point} feet
 */
export function reachOf({ x, y }) {
  return box(Math.round(x) - 26, Math.round(y) - 35, 52, 54);
}

/**
 * For each of some figures, its reach and that of the lines that it drags.
 * @param {Iterable<string>} keys
 * @param {Map<string, Walker>} walkers
 * @param {{to: string, bounds: Box}[]} arcs
 * @returns {Box[]}
 */
export function trailsOf(keys, walkers, arcs) {
  const moving = new Set(keys);
  const trails = arcs.filter(({ to }) => moving.has(to)).map(({ bounds }) => bounds);
  for (const [key, walker] of walkers) {
    const parent = walkers.get(walker.figure.parent ?? "");
    if (parent && (moving.has(key) || moving.has(parent.figure.key)))
      trails.push(around([walker, parent].map(reachOf)));
    else if (moving.has(key)) trails.push(reachOf(walker));
  }
  return trails;
}

/**
 * Where a label or a badge has come, gone or moved, in device pixels.
 * @param {Lettering} before
 * @param {Lettering} after
 * @returns {Box[]}
 */
export function relettered(before, after) {
  const [old, fresh] = [before, after].map(({ labels, badges }) => [
    ...labels.map(({ key, box: area }) => ({ key, area })),
    ...badges.map(({ badge, box: area, scale }) => ({ key: badge.key, area: grown(area, BADGE_MARGIN * scale) })),
  ]);
  return [...missing(old, fresh), ...missing(fresh, old)];
}

/**
 * @param {{key: string, area: Box}[]} some
 * @param {{key: string, area: Box}[]} others
 */
function missing(some, others) {
  // No two overlap, so a corner tells one from the rest.
  const cornerOf = (/** @type {Box} */ { x, y }) => y * 2 ** 15 + x;
  const there = new Map(others.map((other) => [cornerOf(other.area), other]));
  const stays = (/** @type {typeof some[number]} */ { key, area }) => {
    const other = there.get(cornerOf(area));
    return other?.key === key && other.area.width === area.width;
  };
  return some.filter((each) => !stays(each)).map(({ area }) => area);
}
