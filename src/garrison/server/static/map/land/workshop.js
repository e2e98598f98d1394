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

/** Drawn in among the pawns, who can pass behind them. */
export const FREE_STANDING = /** @type {const} */ (["easel", "anvil", "lectern"]);
/** Painted with the land. */
export const AGAINST_THE_WALL = /** @type {const} */ (["bench", "bookshelf", "terminal"]);

/** How far the lectern reaches in front of whoever stands at it, in art pixels. */
export const LECTERN_DEPTH = 14;

/** @type {(facing: Facing, x: number, y: number) => Spot} */
const spot = (facing, x, y) => ({ x, y, facing });

/**
 * Where feet go, in art pixels, best first.
 * @type {Record<Place, Spot[]>}
 */
export const SPOTS = {
  bench: [spot("north", 32, 44), spot("north", 53, 42), spot("north", 44, 60)],
  bookshelf: [spot("north", 73, 42), spot("north", 91, 42)],
  terminal: [spot("north", 132, 44), spot("north", 111, 42), spot("north", 116, 60)],
  easel: [spot("west", 41, 82), spot("north", 25, 92)],
  anvil: [spot("east", 61, 77), spot("west", 100, 77), spot("north", 84, 94)],
  lectern: [spot("south", 120, 95), spot("south", 101, 107)],
  seat: [spot("south", 38, 107), spot("south", 74, 107), spot("south", 56, 107)],
  floor: [spot("south", 133, 76), spot("south", 116, 74)],
};

/**
 * Where those with no spot are counted, in art pixels.
 * @type {Record<Place, Point>}
 */
export const TALLIES = {
  bench: { x: 32, y: 15 },
  bookshelf: { x: 80, y: 17 },
  terminal: { x: 121, y: 15 },
  easel: { x: 24, y: 66 },
  anvil: { x: 80, y: 67 },
  lectern: { x: 138, y: 102 },
  seat: { x: 22, y: 102 },
  floor: { x: 149, y: 68 },
};
