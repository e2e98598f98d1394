// The steps that build.

import { chance, pick } from "../../core/hash.js";
import { FLOORS, Plot, Structure, Terrain, box, filled, grown, layer, moved } from "./grid.js";
import { each } from "./ground.js";
import { DOOR, FOOTPRINTS } from "./workshop.js";

/** @import { Step } from "./generate.js" */

/** @type {Step} */
export function prefabs(land, { districts, rooms, bays, walls, rampart }) {
  const gatehouses = districts.map(({ gatehouse: { x, y, width, height } }) => box(x, y + 1, width, height - 1));
  const defences = rampart ? [rampart] : walls;
  const stations = rooms.flatMap((room) => Object.values(FOOTPRINTS).map((footprint) => moved(footprint, room)));
  return {
    terrain: filled(land, "terrain", [
      ...rooms.flatMap((room) => each([room], pick(FLOORS, chance(room.style, 3)))),
      ...each(bays, Terrain.plate),
    ]),
    structure: filled(land, "structure", [
      ...each([...rooms, ...defences, ...bays.map((bay) => ({ ...bay, height: 1 }))], Structure.wall),
      ...each(
        rooms.map((room) => grown(room, -1)),
        Structure.none,
      ),
      ...each([...stations, ...gatehouses], Structure.furniture),
    ]),
  };
}

/** @type {Step} */
export function corridors(land, { lanes }) {
  return { terrain: filled(land, "terrain", each(lanes, Terrain.path)) };
}

/** @type {Step} */
export function doors(land, { districts, rooms }) {
  const passages = districts.map(({ gatehouse, entrance }) => ({ ...gatehouse, x: entrance.x, width: 1 }));
  return {
    structure: filled(land, "structure", [
      ...each(
        rooms.map((room) => moved(DOOR, room)),
        Structure.door,
      ),
      ...each(passages, Structure.none),
    ]),
  };
}

/** @type {Step} */
export function roofs(land) {
  const isBuilt = (/** @type {number} */ at) => land.plot[at] === Plot.room || land.plot[at] === Plot.bay;
  return { roof: layer(land, (x, y, at) => Number(isBuilt(at) || land.structure[at] === Structure.wall)) };
}
