// The one prefab that every room is built from. All is measured from the room's top left corner.

import { box } from "./grid.js";

/** @import { Facing } from "../../art/pawns.js" */
/** @import { Station } from "../../core/posts.js" */
/** @import { Box, Point } from "./grid.js" */
/** @typedef {Point & {facing: Facing}} Spot */
/** @typedef {Station | "seat" | "floor"} Place */

// In tiles.
export const ROOM = { width: 10, height: 8 };
export const PITCH = { x: 11, y: 9 };
export const DOOR = { x: 5, y: 7 };
export const CORNERS = [box(1, 6, 1, 1), box(8, 6, 1, 1), box(8, 3, 1, 1)];
export const SCONCES = [box(3, 0, 1, 1), box(6, 0, 1, 1)];

/**
 * The tiles that each station takes up.
 * @type {Record<Station, Box>}
 */
export const FOOTPRINTS = {
  bench: box(1, 1, 2, 1),
  bookshelf: box(4, 1, 2, 1),
  terminal: box(7, 1, 2, 1),
  easel: box(1, 4, 1, 1),
  anvil: box(4, 4, 2, 1),
  lectern: box(7, 6, 1, 1),
};

/** No pawn can pass behind these, so they are painted with the land. The rest are sorted in among the pawns. */
export const AGAINST_THE_WALL = /** @type {const} */ (["bench", "bookshelf", "terminal"]);

/** @type {(facing: Facing, x: number, y: number) => Spot} */
const spot = (facing, x, y) => ({ x, y, facing });

/**
 * Where feet go, in art pixels, best first.
 * @type {Record<Place, Spot[]>}
 */
export const SPOTS = {
  bench: [spot("north", 27, 44), spot("north", 49, 42), spot("north", 39, 58)],
  bookshelf: [spot("north", 74, 42), spot("north", 92, 43)],
  terminal: [spot("north", 130, 44), spot("north", 110, 42), spot("north", 118, 60)],
  easel: [spot("west", 41, 82), spot("north", 26, 94)],
  anvil: [spot("east", 61, 77), spot("west", 100, 77), spot("north", 71, 92), spot("north", 91, 92)],
  lectern: [spot("south", 120, 95), spot("south", 103, 106), spot("south", 136, 90)],
  seat: [spot("south", 66, 107), spot("south", 44, 107), spot("south", 55, 94), spot("south", 113, 74)],
  floor: [spot("south", 131, 76), spot("south", 88, 106)],
};
