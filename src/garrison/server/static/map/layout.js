// From a World to its land. The land is generated again only when the plan has changed.

import { roomsOf } from "../core/rooms.js";
import { generate } from "./land/generate.js";
import { planColony } from "./land/plan.js";
import { assignPlots } from "./land/plots.js";

/** @import { Room } from "../core/rooms.js" */
/** @import { World } from "../core/world.js" */
/** @import { Land, Point } from "./land/grid.js" */
/** @import { Plan } from "./land/plan.js" */
/** @typedef {{rooms: Map<string, Room>, columns: number, plots: Map<string, Point>, plan: Plan, land: Land}} Layout */

/**
 * @param {World | undefined} world
 * @param {Layout | null} before
 * @param {(rooms: number) => number} columnsFor The most rooms side by side. Only a narrow page sets a limit.
 * @returns {Layout}
 */
export function layOut(world, before = null, columnsFor = () => Infinity) {
  const rooms = world ? roomsOf(world) : new Map();
  const [listed, columns] = [[...rooms.values()], columnsFor(rooms.size)];
  const plots = assignPlots(listed, before?.columns === columns ? before.plots : new Map(), columns);
  const machines = world ? world.connectors.length + world.processes.length : 0;
  const plan = planColony({ rooms: listed, plots, machines, narrow: columns < Infinity });
  const isSame = before && JSON.stringify(plan) === JSON.stringify(before.plan);
  return isSame ? { ...before, rooms, columns, plots } : { rooms, columns, plots, plan, land: generate(plan) };
}
