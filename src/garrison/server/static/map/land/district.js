// Where everything of one host stands, in tiles: a yard of rooms, and south of it the gatehouse and the bay.

import { seedOf } from "../../core/hash.js";
import { LOCAL } from "../../core/hosts.js";
import { around, box, grown } from "./grid.js";
import { PITCH, ROOM } from "./workshop.js";

/** @import { Allotment } from "./allotments.js" */
/** @import { Box, Point } from "./grid.js" */

/**
 * @typedef {object} District
 * @property {string} host
 * @property {Box} area All that is built.
 * @property {Box} yard
 * @property {(Box & {id: string, style: number})[]} rooms
 * @property {Box[]} gardens Plots with no room.
 * @property {Box[]} lanes
 * @property {Box[]} walls Those that set it apart from other districts.
 * @property {Box} gatehouse
 * @property {Point} entrance Where pawns come from, and go to.
 * @property {Box | null} monument The streak is this machine's alone.
 * @property {Box[]} bays One for each row of machines.
 * @property {Point[]} sockets Where each machine stands.
 */

// From the yard to the outside of a wall: a lane or a verge, and the wall.
export const WALLED = 2;
const GATEHOUSE = { width: 5, height: 3 };
const MONUMENT_WIDTH = 2;
const BAY = { height: 3, leastWidth: 4, mostRows: 3 };

/**
 * @param {Allotment} allotment
 * @param {Point} corner Of its first plot.
 * @param {boolean} isStacked The bay lies above the gatehouse, not beside it.
 * @returns {District}
 */
export function planDistrict({ host, rooms, plots, machines, walls: walled }, corner, isStacked = false) {
  /** @param {Point} plot */
  const siteOf = ({ x, y }) => box(corner.x + x * PITCH.x, corner.y + y * PITCH.y, ROOM.width, ROOM.height);
  const built = rooms.map(({ id, repository }) => ({
    ...siteOf(/** @type {Point} */ (plots.get(id))),
    id,
    style: seedOf(repository) % 256,
  }));
  const gateWidth = GATEHOUSE.width + (host === LOCAL ? MONUMENT_WIDTH : 0);
  const ground = walled ? [siteOf(walled), siteOf({ x: walled.width - 1, y: walled.height - 1 })] : built;
  const yard = ground.length ? around(ground) : box(corner.x, corner.y - 1, gateWidth, 0);
  const south = yard.y + yard.height + 1;

  const beside = isStacked ? 0 : gateWidth;
  const bayWidth = walled ? yard.width + 1 - beside : Math.max(ROOM.width, yard.width - beside);
  const space = box(yard.x + beside, south, bayWidth, BAY.height);
  const { bays, sockets } = ground.length || machines ? planBay(space, machines) : { bays: [], sockets: [] };

  const front = isStacked && bays.length ? south + bays.length * BAY.height + 1 : south;
  const gatehouse = box(yard.x, front, GATEHOUSE.width, GATEHOUSE.height);
  const monument = host === LOCAL ? box(yard.x + GATEHOUSE.width, front + 1, MONUMENT_WIDTH, 1) : null;
  const entrance = { x: gatehouse.x + 2, y: front + GATEHOUSE.height };
  const walls = walled ? wallsRound(yard) : [];
  const area = around([...built, ...bays, ...walls, gatehouse, monument ?? gatehouse]);
  const sites = sitesIn(yard);
  const lanes = [
    ...sites.flatMap((site) => [box(site.x - 1, site.y, 1, PITCH.y), box(site.x, site.y + ROOM.height, PITCH.x, 1)]),
    box(yard.x + yard.width, yard.y, 1, yard.height),
    box(yard.x - 1, south - 1, 1, front - south + 1),
    box(yard.x - 1, front - 1, (walled ? yard : area).width + 2, 1),
  ];
  const taken = new Set(built.map(({ x, y }) => `${x},${y}`));
  const gardens = sites.filter(({ x, y }) => !taken.has(`${x},${y}`));
  return { host, area, yard, rooms: built, gardens, lanes, walls, gatehouse, entrance, monument, bays, sockets };
}

/**
 * The north one first.
 * @param {Box} yard
 */
function wallsRound(yard) {
  const { x, y, width, height } = grown(yard, WALLED);
  const [east, south] = [x + width - 1, y + height - 1];
  return [box(x, y, width, 1), box(x, y, 1, height), box(east, y, 1, height), box(x, south, width, 1)];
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
