// Where each thing that can be selected is, in art pixels.

import { STATIONS } from "../../core/posts.js";
import { keyOf } from "../../core/things.js";
import { around, box, inPixels, overlap } from "../land/grid.js";
import { FOOTPRINTS } from "../land/workshop.js";

/** @import { Station } from "../../core/posts.js" */
/** @import { Box, Point } from "../land/grid.js" */
/** @import { Plan } from "../land/plan.js" */
/** @import { Walker } from "../life/crowd.js" */
/** @import { Tableau } from "../life/tableau.js" */

// Furniture rises this far above the tiles that it stands on.
const RISE = 6;

/** @type {WeakMap<Tableau, Map<string, Box>>} */
const fixed = new WeakMap();

/**
 * By key, and back to front.
 * @param {Tableau} tableau
 * @param {Plan} plan
 * @param {Iterable<Walker>} walkers
 * @returns {Map<string, Box>}
 */
export function targetsOf(tableau, plan, walkers) {
  if (!fixed.has(tableau)) fixed.set(tableau, fixedTargets(tableau, plan));
  const targets = new Map(fixed.get(tableau));
  for (const walker of [...walkers].filter(({ leaving }) => !leaving).sort((a, b) => a.y - b.y)) {
    targets.set(walker.figure.key, walker.figure.parent ? standing(walker, 14, 17) : standing(walker, 16, 24));
  }
  return targets;
}

/**
 * @param {Tableau} tableau
 * @param {Plan} plan
 */
function fixedTargets({ workshops, machines }, plan) {
  const targets = new Map([[keyOf("gatehouse"), inPixels(around([plan.gatehouse, plan.monument]))]]);
  if (plan.bays.length) targets.set(keyOf("bay"), inPixels(around(plan.bays)));
  for (const { worktree, box: room } of workshops) {
    targets.set(keyOf("room", worktree), room);
    for (const station of /** @type {Station[]} */ (Object.keys(STATIONS))) {
      const { x, y, width, height } = inPixels(FOOTPRINTS[station]);
      targets.set(keyOf(station, worktree), box(room.x + x, room.y + y - RISE, width, height + RISE));
    }
  }
  for (const machine of machines) targets.set(machine.key, standing(machine, 24, 24));
  return targets;
}

/**
 * The key of the frontmost.
 * @param {Iterable<[string, Box]>} targets
 * @param {Point} point
 */
export function targetAt(targets, { x, y }) {
  return [...targets].findLast(([, area]) => overlap(area, box(x, y, 1e-6, 1e-6)))?.[0] ?? null;
}

/**
 * @param {Point} feet
 * @param {number} width
 * @param {number} height
 */
function standing({ x, y }, width, height) {
  return box(Math.round(x) - width / 2, Math.round(y) - height, width, height);
}
