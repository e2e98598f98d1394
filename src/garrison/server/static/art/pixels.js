// Pixels as ImageData holds them, a whole one in each number: red in the lowest byte and alpha in the highest.

import { inks, perColour } from "./sprite.js";

/** @import { Colour } from "./palette.js" */
/** @typedef {{width: number, height: number, pixels: Uint32Array<ArrayBuffer>}} Bitmap */

/** @param {string} hex "#rrggbb" or "#rrggbbaa". */
export function pixel(hex) {
  const [red, green, blue, alpha] = [1, 3, 5, 7].map((at) => parseInt(hex.slice(at, at + 2) || "ff", 16));
  return (red | (green << 8) | (blue << 16) | (alpha << 24)) >>> 0;
}

/**
 * @param {number} below Opaque.
 * @param {number} above
 * @param {number} [alpha] From 0 to 255; by default that of `above`.
 */
export function blend(below, above, alpha = above >>> 24) {
  if (alpha === 0) return below;
  let blended = 0xff000000;
  for (let shift = 0; shift < 24; shift += 8) {
    const from = (below >>> shift) & 255;
    blended |= (from + ((((above >>> shift) & 255) - from) * alpha) / 255) << shift;
  }
  return blended >>> 0;
}

/** @type {Map<Colour, Uint32Array>} */
const tables = new Map();

/**
 * The pixel for each character code.
 * @param {Colour} colour
 */
function tableOf(colour) {
  let table = tables.get(colour);
  if (!table) {
    tables.set(colour, (table = new Uint32Array(128)));
    for (const [character, hex] of Object.entries(inks(colour))) table[character.charCodeAt(0)] = pixel(hex);
  }
  return table;
}

export const baked = perColour(
  /** @returns {Bitmap} */
  (sprite, colour) => {
    const [table, characters] = [tableOf(colour), sprite.join("")];
    const pixels = new Uint32Array(characters.length).map((_, at) => table[characters.charCodeAt(at)]);
    return { width: sprite[0].length, height: sprite.length, pixels };
  },
);

/**
 * @param {Bitmap} target Opaque.
 * @param {Bitmap} source
 * @param {number} left
 * @param {number} top
 */
export function stamp(target, source, left, top) {
  for (let y = Math.max(0, top); y < Math.min(target.height, top + source.height); y++) {
    for (let x = Math.max(0, left); x < Math.min(target.width, left + source.width); x++) {
      const at = y * target.width + x;
      target.pixels[at] = blend(target.pixels[at], source.pixels[(y - top) * source.width + x - left]);
    }
  }
}
