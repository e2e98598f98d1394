// The steps that build.

import { FLOORS, Plot, Structure, Terrain, filled, grown, layer, moved } from "./grid.js";
import { each } from "./ground.js";
import { DOOR, FOOTPRINTS } from "./workshop.js";

/** @import { Step } from "./generate.js" */

/** @type {Step} */
export function prefabs(land, { rooms, bays, rampart, gatehouse }) {
  const stations = rooms.flatMap((room) => Object.values(FOOTPRINTS).map((footprint) => moved(footprint, room)));
  return {
    terrain: filled(land, "terrain", [
      ...rooms.flatMap((room) => each([room], FLOORS[room.style % FLOORS.length])),
      ...each(bays, Terrain.plate),
    ]),
    structure: filled(land, "structure", [
      ...each([...rooms, rampart, ...bays.map((bay) => ({ ...bay, height: 1 }))], Structure.wall),
      ...each(
        rooms.map((room) => grown(room, -1)),
        Structure.none,
      ),
      ...each([...stations, gatehouse], Structure.furniture),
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
  return { roof: layer(land, (x, y, at) => Number(land.plot[at] === Plot.room || land.plot[at] === Plot.bay)) };
}
