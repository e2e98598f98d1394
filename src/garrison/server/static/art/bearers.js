// A figure with its shadow, its load and its bar, as one sprite: on a crowded map, what costs is the number of sprites.

import { remembered, stacked } from "./compose.js";
import { BOULDER, PAGE, PAWN_SHADOW, SATCHEL, scrolls } from "./loads.js";

/** @import { Part } from "./compose.js" */
/** @import { Sprite } from "./sprite.js" */

const SIZE = { width: 48, height: 44 };
/** How far the sprite reaches below the feet. */
export const UNDERFOOT = 9;
const BOULDER_SCROLLS = 8;

/** The load is to one side, so that the hat can always be seen. No scrolls is a closed satchel, and null nothing. */
export const bearer = remembered(
  /** @type {(body: Sprite, count: number | null, side: number, lift: number, bar: Sprite | null) => Sprite} */
  (body, count, side, lift, bar) => {
    /** @type {(sprite: Sprite, x: number, y: number) => Part} */
    const standing = (sprite, x, y) => [
      sprite,
      SIZE.width / 2 + x - (sprite[0].length >> 1),
      SIZE.height - UNDERFOOT + y - sprite.length,
    ];
    const parts = [standing(PAWN_SHADOW, 0, 2)];
    if (count === BOULDER_SCROLLS) {
      parts.push(standing(PAGE, -13, 8), standing(PAGE, 16, 6), standing(PAGE, 21, 0));
      parts.push(standing(BOULDER, side * 7, -8 - lift));
    } else if (count !== null) parts.push(standing(count ? scrolls(count) : SATCHEL, side * 8, -2 - lift));
    if (bar) parts.push(standing(bar, 0, 5));
    return stacked(SIZE.width, SIZE.height, ...parts, standing(body, 0, -lift));
  },
);
