// Where everything stands, in tiles. The land is generated from a plan and from nothing else.
//
// A machine that is watched alone is one open district behind a long rampart. Several hosts are a town: each has a
// walled district, and they stand in rows, with a street before their gates.

import { WALLED, planDistrict } from "./district.js";
import { around, box } from "./grid.js";

/** @import { Allotment } from "./allotments.js" */
/** @import { District } from "./district.js" */
/** @import { Box } from "./grid.js" */

/**
 * @typedef {object} Plan
 * @property {number} seed
 * @property {Box} extent All of the land.
 * @property {Box} colony All that is built.
 * @property {District[]} districts This machine's first.
 * @property {District["rooms"]} rooms Those of every district, as are the next four.
 * @property {Box[]} gardens
 * @property {Box[]} bays
 * @property {Box[]} lanes
 * @property {Box[]} walls
 * @property {Box} road It leads out of the land.
 * @property {Box | null} rampart
 */

export const SECTION = 16;
// Wild land on every side, so that no edge is seen on a large screen.
const MARGIN = 3 * SECTION;
// Between two districts. The one from north to south holds the street.
const GAP = { x: 2, y: 3 };

/**
 * @param {Allotment[]} allotments
 * @param {boolean} narrow
 * @returns {Plan}
 */
export function planColony(allotments, narrow = false, seed = 7) {
  const ground = allotments.length === 1 ? planAlone(allotments[0], narrow) : planTown(allotments, narrow);
  const { districts, lanes, road } = ground;
  return {
    ...ground,
    seed,
    rooms: districts.flatMap(({ rooms }) => rooms),
    gardens: districts.flatMap(({ gardens }) => gardens),
    bays: districts.flatMap(({ bays }) => bays),
    lanes: [...districts.flatMap((district) => district.lanes), ...lanes, road],
    walls: districts.flatMap(({ walls }) => walls),
  };
}

/**
 * @param {Allotment} allotment
 * @param {boolean} narrow
 */
function planAlone(allotment, narrow) {
  const district = planDistrict(allotment, { x: MARGIN, y: MARGIN }, narrow);
  const { area: colony, gatehouse, entrance } = district;
  const extent = extentOf(colony);
  const road = box(entrance.x, gatehouse.y, 1, extent.height - gatehouse.y);
  return { districts: [district], colony, extent, road, lanes: [], rampart: box(0, gatehouse.y, extent.width, 1) };
}

/**
 * @param {Allotment[]} allotments
 * @param {boolean} narrow
 */
function planTown(allotments, narrow) {
  const abreast = narrow ? 1 : Math.ceil(Math.sqrt(allotments.length));
  const [districts, lanes] = [/** @type {District[]} */ ([]), /** @type {Box[]} */ ([])];
  const avenue = MARGIN - GAP.x;
  for (let first = 0, top = MARGIN; first < allotments.length; first += abreast) {
    const row = planRow(allotments.slice(first, first + abreast), top);
    const block = around(row.map(({ area }) => area));
    const street = box(avenue, block.y + block.height, block.x + block.width - avenue, 1);
    const drives = row.map(({ entrance, gatehouse }) => box(entrance.x, gatehouse.y, 1, street.y - gatehouse.y));
    districts.push(...row);
    lanes.push(street, ...drives);
    top = street.y + GAP.y;
  }
  // The towers rise above the north wall.
  const colony = around([box(MARGIN, MARGIN - 1, 1, 1), ...districts.map(({ area }) => area)]);
  const extent = extentOf(colony);
  return { districts, colony, extent, lanes, road: box(avenue, 0, 1, extent.height), rampart: null };
}

/**
 * @param {Allotment[]} allotments
 * @param {number} top
 */
function planRow(allotments, top) {
  let left = MARGIN;
  return allotments.map((allotment) => {
    const district = planDistrict(allotment, { x: left + WALLED, y: top + WALLED });
    left += district.area.width + GAP.x;
    return district;
  });
}

/** @param {Box} colony */
function extentOf({ x, y, width, height }) {
  const withMargin = (/** @type {number} */ tiles) => Math.ceil((tiles + MARGIN) / SECTION) * SECTION;
  return box(0, 0, withMargin(x + width), withMargin(y + height));
}
