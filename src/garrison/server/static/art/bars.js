// The bars under a figure's feet. What is not known is hatched, and has no level.

import { drawn, outlined, remembered } from "./compose.js";
import { inkOf } from "./sprite.js";

/** @import { Colour } from "./palette.js" */
/** @import { Sprite } from "./sprite.js" */

// The notches are where the loaded and handoff stages begin.
const CONTEXT = { width: 14, notches: [7, 11] };
const PROGRESS = { width: 22, notches: [] };

const bar = remembered(
  /** @type {(kind: {width: number, notches: number[]}, filled: number | null, colour: Colour) => Sprite} */
  ({ width, notches }, filled, colour) =>
    outlined(
      drawn(width, 2, (x, y) => {
        if (filled === null) return (x + y) % 3 ? "c" : inkOf(colour);
        if (notches.includes(x) && (y === 0 || x >= filled)) return "o";
        return x < filled ? inkOf(colour) : "z";
      }),
    ),
);

/**
 * @param {number | null} share Of the handoff goal.
 * @param {Colour} colour
 */
export function contextBar(share, colour) {
  return bar(CONTEXT, share === null ? null : Math.max(1, Math.round(Math.min(1, share) * CONTEXT.width)), colour);
}

/** @param {number | null} share */
export function progressBar(share) {
  return bar(PROGRESS, share === null ? null : Math.floor(Math.min(1, share) * PROGRESS.width), "text");
}
