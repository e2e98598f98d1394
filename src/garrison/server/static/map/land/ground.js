// The steps that shape the ground. Chance goes by position, so the wild stays as it is when the colony changes.

import { swell } from "../../core/hash.js";
import { Plot, Terrain, WATER_LEVEL, around, box, distanceTo, filled, grown, layer } from "./grid.js";

/** @import { Step } from "./generate.js" */
/** @import { Box } from "./grid.js" */

/** @type {Step} */
export function elevation(land, { seed, colony, road, rampart }) {
  return {
    elevation: layer(land, (x, y) => {
      const natural = 255 * (0.7 * swell(x / 9, y / 7, seed) + 0.3 * swell(x / 3, y / 3, seed + 1));
      // The ground rises towards the walls and the road, so that no pond reaches them.
      const away = Math.min(distanceTo(colony, x, y), distanceTo(road, x, y), distanceTo(rampart ?? colony, x, y) + 1);
      return Math.min(255, natural + WATER_LEVEL * Math.max(0, 1.4 - away / 5));
    }),
  };
}

/** @type {Step} */
export function terrain(land) {
  return { terrain: layer(land, (x, y, at) => (land.elevation[at] < WATER_LEVEL ? Terrain.water : Terrain.grass)) };
}

/** @type {Step} */
export function plots(land, { districts, rooms, gardens, bays, walls, rampart }) {
  const gates = districts.map(({ gatehouse, monument }) => around([gatehouse, monument ?? gatehouse]));
  const cleared = [...rooms, ...gardens, ...bays, ...walls, ...gates];
  return {
    plot: filled(land, "plot", [
      ...each(
        cleared.map((area) => grown(area, 1)),
        Plot.yard,
      ),
      ...each(rampart ? [{ ...rampart, y: rampart.y - 1, height: 4 }] : [], Plot.yard),
      ...each(gardens, Plot.garden),
      ...each(rooms, Plot.room),
      ...each(bays, Plot.bay),
    ]),
    style: filled(
      land,
      "style",
      rooms.map((room) => [room, room.style]),
    ),
    terrain: filled(land, "terrain", each(gardens.map(bedOf), Terrain.soil)),
  };
}

/**
 * The same value for every area.
 * @template T
 * @param {T[]} areas
 * @param {number} value
 * @returns {[T, number][]}
 */
export function each(areas, value) {
  return areas.map((area) => [area, value]);
}

/** @param {Box} garden */
function bedOf({ x, y }) {
  return box(x + 1, y + 4, 5, 3);
}
