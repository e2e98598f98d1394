// A sprite is rows of characters. "#" takes the colour that it is drawn in, "l" and "d" are that colour in light
// and in shade, "_" is a shadow, "." is clear, and the rest are fixed. The HUD traces sprites into SVG, and the
// map bakes them into pixels.

import { PALETTE } from "./palette.js";

/** @import { Colour } from "./palette.js" */
/** @typedef {readonly string[]} Sprite */

/** @type {Record<string, Colour>} */
const FIXED = {
  ...{ o: "ink", O: "outline", T: "text" },
  ...{ c: "cap", C: "capLight", z: "mortar", f: "face", F: "faceLight" },
  ...{ u: "woodDeep", w: "wood", W: "woodMid", y: "woodLight" },
  ...{ j: "ironDark", i: "iron", I: "ironLight" },
  ...{ q: "paperShade", p: "paper", h: "hair", t: "tan", s: "skin" },
  ...{ k: "goldDark", g: "gold", G: "goldLight" },
  ...{ r: "madder", R: "madderLight", b: "woad", B: "plans" },
  ...{ V: "leafDeep", v: "leafDark", e: "leaf", E: "leafLight" },
  ...{ x: "screen", X: "phosphor", m: "ember", M: "flame" },
  ...{ 1: "fine", 2: "loaded", 3: "warning", 4: "critical", 5: "unknown" },
};
export const SHADOW = `${PALETTE.ink}40`;

/**
 * The character that is always this colour.
 * @param {Colour} colour
 */
export function inkOf(colour) {
  return Object.keys(FIXED).find((character) => FIXED[character] === colour) ?? "#";
}

/**
 * What each character stands for.
 * @param {Colour} colour
 * @returns {Record<string, string>}
 */
export function inks(colour) {
  const own = PALETTE[colour];
  return {
    "#": own,
    l: mixed(own, "#ffffff", 0.3),
    d: mixed(own, PALETTE.ink, 0.32),
    _: SHADOW,
    ...Object.fromEntries(Object.entries(FIXED).map(([character, name]) => [character, PALETTE[name]])),
  };
}

/**
 * @param {string} from
 * @param {string} to
 * @param {number} share
 */
function mixed(from, to, share) {
  const channels = [1, 3, 5].map((at) => {
    const [start, end] = [from, to].map((hex) => parseInt(hex.slice(at, at + 2), 16));
    return Math.round(start + (end - start) * share);
  });
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * Makes something of a sprite once for each colour.
 * @template T
 * @param {(sprite: Sprite, colour: Colour) => T} make
 * @returns {(sprite: Sprite, colour: Colour) => T}
 */
export function perColour(make) {
  /** @type {WeakMap<Sprite, Map<Colour, T>>} */
  const made = new WeakMap();
  return (sprite, colour) => {
    const known = made.get(sprite)?.get(colour);
    if (known) return known;
    const fresh = make(sprite, colour);
    made.set(sprite, (made.get(sprite) ?? new Map()).set(colour, fresh));
    return fresh;
  };
}

/**
 * An SVG path for each ink.
 * @param {Sprite} sprite
 * @param {Colour} colour
 * @returns {{fill: string, d: string}[]}
 */
export function layers(sprite, colour) {
  return Object.entries(inks(colour))
    .map(([character, fill]) => ({ fill, d: trace(sprite, character) }))
    .filter((layer) => layer.d);
}

/**
 * @param {Sprite} sprite
 * @param {string} character
 */
function trace(sprite, character) {
  const runs = new RegExp(`${character}+`, "g");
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
