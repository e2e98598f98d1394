// From a World to its land. The land is generated again only when the plan has changed.

import { takeCensus } from "../core/census.js";
import { LOCAL } from "../core/hosts.js";
import { allot } from "./land/allotments.js";
import { generate } from "./land/generate.js";
import { planColony } from "./land/plan.js";

/** @import { World } from "../core/world.js" */
/** @import { Allotment } from "./land/allotments.js" */
/** @import { Land } from "./land/grid.js" */
/** @import { Plan } from "./land/plan.js" */

/**
 * @typedef {object} Layout
 * @property {number} size Its rooms, and one more for each remote host, which takes ground even if it has none.
 * @property {number} columns
 * @property {Allotment[]} allotments
 * @property {Plan} plan
 * @property {Land} land
 */

/** @type {Allotment[]} */
const UNSETTLED = [{ host: LOCAL, rooms: [], plots: new Map(), machines: 0 }];

/**
 * @param {World | undefined} world
 * @param {Layout | null} before
 * @param {(size: number) => number} columnsFor The most rooms side by side. Only a narrow page sets a limit.
 * @returns {Layout}
 */
export function layOut(world, before = null, columnsFor = () => Infinity) {
  const census = world && takeCensus(world);
  const size = census ? census.rooms.size + census.hosts.size - 1 : 0;
  const columns = columnsFor(size);
  const allotments = census ? allot(census, before?.columns === columns ? before.allotments : [], columns) : UNSETTLED;
  const plan = planColony(allotments, columns < Infinity);
  const isSame = before && JSON.stringify(plan.districts) === JSON.stringify(before.plan.districts);
  return { ...(isSame ? before : { plan, land: generate(plan) }), size, columns, allotments };
}

/**
 * Whether a district has been pushed aside by one that has grown.
 * @param {Plan} before
 * @param {Plan} after
 */
export function hasShifted(before, after) {
  return after.districts.some(({ walls: [north] }, place) => {
    const earlier = before.districts[place]?.walls[0];
    return north?.x !== earlier?.x || north?.y !== earlier?.y;
  });
}
