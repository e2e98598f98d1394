// Where everything stands, in tiles. The land is generated from a plan and from nothing else.

import { seedOf } from "../../core/hash.js";
import { around, box } from "./grid.js";
import { PITCH, ROOM } from "./workshop.js";

/** @import { Room } from "../../core/rooms.js" */
/** @import { Box, Point } from "./grid.js" */

/**
 * @typedef {object} Plan
 * @property {number} seed
 * @property {Box} extent All of the land.
 * @property {Box} colony All that is built.
 * @property {(Box & {worktree: string, style: number})[]} rooms
 * @property {Box[]} gardens Plots with no room.
 * @property {Box[]} lanes
 * @property {Box} rampart
 * @property {Box} gatehouse
 * @property {Point} entrance Where pawns come from, and go to.
 * @property {Box} monument
 * @property {Box[]} bays One for each row of machines.
 * @property {Point[]} sockets Where each machine stands.
 */

export const SECTION = 16;
// Wild land on every side, so that no edge is seen on a large screen.
const MARGIN = 3 * SECTION;
const GATEHOUSE = { width: 5, height: 3 };
const MONUMENT_WIDTH = 2;
const BAY = { height: 3, leastWidth: 4, mostRows: 3 };

/**
 * @param {object} wanted
 * @param {Room[]} wanted.rooms
 * @param {Map<string, Point>} wanted.plots
 * @param {number} [wanted.machines]
 * @param {boolean} [wanted.narrow] The bay then lies above the gatehouse, not beside it.
 * @param {number} [wanted.seed]
 * @returns {Plan}
 */
export function planColony({ rooms, plots, machines = 0, narrow = false, seed = 7 }) {
  const built = rooms.map(({ worktree, repository }) => ({
    ...siteOf(/** @type {Point} */ (plots.get(worktree))),
    worktree,
    style: seedOf(repository) % 256,
  }));
  const yard = built.length ? around(built) : box(MARGIN, MARGIN - 1, GATEHOUSE.width + MONUMENT_WIDTH, 0);
  const south = yard.y + yard.height + 1;

  const beside = narrow ? 0 : GATEHOUSE.width + MONUMENT_WIDTH;
  const space = box(yard.x + beside, south, Math.max(ROOM.width, yard.width - beside), BAY.height);
  const { bays, sockets } = built.length || machines ? planBay(space, machines) : { bays: [], sockets: [] };

  const front = narrow && bays.length ? south + bays.length * BAY.height + 1 : south;
  const gatehouse = box(yard.x, front, GATEHOUSE.width, GATEHOUSE.height);
  const monument = box(yard.x + GATEHOUSE.width, front + 1, MONUMENT_WIDTH, 1);
  const colony = around([...built, ...bays, gatehouse, monument]);
  const extent = box(0, 0, withMargin(colony.x + colony.width), withMargin(colony.y + colony.height));
  const entrance = { x: gatehouse.x + 2, y: front + GATEHOUSE.height };
  const sites = sitesIn(yard);
  const lanes = [
    ...sites.flatMap((site) => [box(site.x - 1, site.y, 1, PITCH.y), box(site.x, site.y + ROOM.height, PITCH.x, 1)]),
    box(yard.x + yard.width, yard.y, 1, yard.height),
    box(yard.x - 1, south - 1, 1, front - south + 1),
    box(yard.x - 1, front - 1, colony.width + 2, 1),
    box(entrance.x, front, 1, extent.height - front),
  ];
  return {
    ...{ seed, extent, colony, rooms: built, lanes, gatehouse, entrance, monument, bays, sockets },
    gardens: sites.filter((site) => !built.some(({ x, y }) => x === site.x && y === site.y)),
    rampart: box(0, front, extent.width, 1),
  };
}

/** @param {Point} plot */
function siteOf({ x, y }) {
  return box(MARGIN + x * PITCH.x, MARGIN + y * PITCH.y, ROOM.width, ROOM.height);
}

/** @param {Box} yard */
function sitesIn(yard) {
  const sites = [];
  for (let y = yard.y; y < yard.y + yard.height; y += PITCH.y) {
    for (let x = yard.x; x < yard.x + yard.width; x += PITCH.x) sites.push(box(x, y, ROOM.width, ROOM.height));
  }
  return sites;
}

/**
 * It is only as large as its machines need. There may be fewer sockets than machines.
 * @param {Box} space For the first row.
 * @param {number} machines
 */
function planBay(space, machines) {
  // Names read better with three tiles each.
  const pitch = machines * 3 <= space.width ? 3 : 2;
  const perRow = Math.min(machines, Math.floor(space.width / pitch));
  const rows = machines ? Math.min(BAY.mostRows, Math.ceil(machines / perRow)) : 1;
  const width = Math.max(BAY.leastWidth, perRow * pitch);
  const bays = Array.from({ length: rows }, (_, row) => box(space.x, space.y + row * BAY.height, width, BAY.height));
  const sockets = bays.flatMap(({ x, y }) =>
    Array.from({ length: perRow }, (_, place) => ({ x: x + ((place + 0.5) * width) / perRow, y: y + 2 })),
  );
  return { bays, sockets: sockets.slice(0, machines) };
}

/** @param {number} tiles */
function withMargin(tiles) {
  return Math.ceil((tiles + MARGIN) / SECTION) * SECTION;
}
