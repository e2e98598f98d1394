// The steps that build.

import { chance, pick } from "../../core/hash.js";
import { FLOORS, Plot, Structure, Terrain, filled, grown, layer, moved } from "./grid.js";
import { each } from "./ground.js";
import { DOOR, FOOTPRINTS } from "./workshop.js";

/** @import { Step } from "./generate.js" */

/** @type {Step} */
export function prefabs(land, { rooms, bays, rampart, gatehouse }) {
  const stations = rooms.flatMap((room) => Object.values(FOOTPRINTS).map((footprint) => moved(footprint, room)));
  return {
    terrain: filled(land, "terrain", [
      ...rooms.flatMap((room) => each([room], pick(FLOORS, chance(room.style, 3)))),
      ...each(bays, Terrain.plate),
    ]),
    structure: filled(land, "structure", [
      ...each([...rooms, rampart, ...bays.map((bay) => ({ ...bay, height: 1 }))], Structure.wall),
      ...each(
        rooms.map((room) => grown(room, -1)),
        Structure.none,
      ),
      ...each([...stations, { ...gatehouse, y: gatehouse.y + 1, height: gatehouse.height - 1 }], Structure.furniture),
    ]),
  };
}

/** @type {Step} */
export function corridors(land, { lanes }) {
  return { terrain: filled(land, "terrain", each(lanes, Terrain.path)) };
}

/** @type {Step} */
export function doors(land, { rooms, gatehouse, entrance }) {
  const passage = { ...gatehouse, x: entrance.x, width: 1 };
  return {
    structure: filled(land, "structure", [
      ...each(
        rooms.map((room) => moved(DOOR, room)),
        Structure.door,
      ),
      [passage, Structure.none],
    ]),
  };
}

/** @type {Step} */
export function roofs(land) {
  const isBuilt = (/** @type {number} */ at) => land.plot[at] === Plot.room || land.plot[at] === Plot.bay;
  return { roof: layer(land, (x, y, at) => Number(isBuilt(at) || land.structure[at] === Structure.wall)) };
}
