// What each host's district has to hold, and how much ground that takes.
//
// A district that grows pushes aside those after it, so walls move as seldom as they can: a new room takes any plot
// inside them first, and ground that has once been needed is kept.

import { around, box } from "./grid.js";
import { assignPlots } from "./plots.js";

/** @import { Census } from "../../core/census.js" */
/** @import { Room } from "../../core/rooms.js" */
/** @import { Box, Point } from "./grid.js" */

/**
 * @typedef {object} Allotment
 * @property {string} host
 * @property {Room[]} rooms
 * @property {Map<string, Point>} plots
 * @property {number} machines How many its bay is built for.
 * @property {Box} [walls] The plots inside them. A machine that is watched alone has none.
 */

// Beside the gate of a district one plot wide, there is room for no more.
const FEW_MACHINES = 3;

/**
 * This machine's first.
 * @param {Census} census
 * @param {Allotment[]} before
 * @param {number} columns The most rooms side by side.
 * @returns {Allotment[]}
 */
export function allot(census, before, columns) {
  const earlier = new Map(before.map((allotment) => [allotment.host, allotment]));
  return [...census.hosts.keys()].map((host) => {
    const [rooms, last] = [census.roomsOn(host), earlier.get(host)];
    const running = census.connectorsOn(host).length + census.processesOn(host).length;
    const plots = assignPlots(rooms, last?.plots, columns, last?.walls);
    if (census.hosts.size === 1) return { host, rooms, plots, machines: running };

    const machines = Math.max(running, last?.machines ?? 0);
    const least = box(0, 0, Math.min(columns, machines > FEW_MACHINES ? 2 : 1), 1);
    const walls = around([least, last?.walls ?? least, ...[...plots.values()].map(({ x, y }) => box(x, y, 1, 1))]);
    return { host, rooms, plots, machines, walls };
  });
}
