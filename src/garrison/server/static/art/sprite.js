// A sprite is rows of characters. "#" takes the colour that it is drawn in, "d" is that colour in shade,
// "." is clear, and the rest are fixed.

import { PALETTE } from "./palette.js";

/** @import { Colour } from "./palette.js" */
/** @typedef {readonly string[]} Sprite */

/** @type {Record<string, Colour>} */
const FIXED = { o: "ink", s: "skin", t: "tan", c: "cap", f: "face", w: "wood", p: "paper" };
const SHADE = `${PALETTE.ink}55`;

/**
 * SVG paths, bottom first.
 * @param {Sprite} sprite
 * @param {Colour} colour
 * @returns {{fill: string, d: string}[]}
 */
export function layers(sprite, colour) {
  const inks = [
    ["#d", PALETTE[colour]],
    ["d", SHADE],
    ...Object.entries(FIXED).map(([key, name]) => [key, PALETTE[name]]),
  ];
  return inks.map(([characters, fill]) => ({ fill, d: trace(sprite, characters) })).filter((layer) => layer.d);
}

/**
 * @param {Sprite} sprite
 * @param {string} characters
 */
function trace(sprite, characters) {
  const runs = new RegExp(`[${characters}]+`, "g");
  return sprite
    .flatMap((row, y) => [...row.matchAll(runs)].map((run) => `M${run.index} ${y}h${run[0].length}v1H${run.index}z`))
    .join("");
}

/**
 * A tag for writing a sprite as a block of text.
 * @param {TemplateStringsArray} block
 * @returns {Sprite}
 */
export function rows([block]) {
  return block.trim().split(/\s+/);
}
