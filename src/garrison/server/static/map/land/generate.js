// Nine steps turn a plan into land. Each is pure: it reads the layers so far, and returns those that it replaces.

import { corridors, doors, prefabs, roofs } from "./building.js";
import { lighting, props } from "./dressing.js";
import { LAYERS } from "./grid.js";
import { elevation, plots, terrain } from "./ground.js";

/** @import { Land } from "./grid.js" */
/** @import { Plan } from "./plan.js" */
/** @typedef {(land: Land, plan: Plan) => Partial<Land>} Step */

/** @type {Step[]} */
export const STEPS = [elevation, terrain, plots, prefabs, corridors, doors, roofs, props, lighting];

/**
 * @param {Plan} plan
 * @returns {Land}
 */
export function generate(plan, steps = STEPS) {
  const { width, height } = plan.extent;
  const layers = Object.fromEntries(LAYERS.map((name) => [name, new Uint8Array(width * height)]));
  const blank = /** @type {Land} */ ({ seed: plan.seed, width, height, ...layers });
  return steps.reduce((land, step) => ({ ...land, ...step(land, plan) }), blank);
}
