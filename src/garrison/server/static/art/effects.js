// What is laid over the colony: badges, sparks, the frame of a contested room, and the weather.

import { chance } from "../core/hash.js";
import { drawn, mirrored, outlined, remembered } from "./compose.js";

/** @import { Weather } from "../core/world.js" */
/** @import { Facing } from "./pawns.js" */
/** @import { Sprite } from "./sprite.js" */

/** The pale rim is what sets a red badge apart from the floor in greyscale. */
export const rimmed = remembered((/** @type {Sprite} */ shape) => outlined(outlined(shape, "T")));

/** The other half of a pulse. */
export const aglow = remembered((/** @type {Sprite} */ shape) => outlined(rimmed(shape), "#"));

/** A notice has no rim. */
export const plain = remembered((/** @type {Sprite} */ shape) => outlined(shape));

const EAST = outlined(drawn(4, 7, (x, y) => (x <= 3 - Math.abs(y - 3) ? "#" : ".")));
const SOUTH = outlined(drawn(7, 4, (x, y) => (y <= 3 - Math.abs(x - 3) ? "#" : ".")));

/** @type {Record<Facing, Sprite>} */
export const ARROWS = { east: EAST, west: mirrored(EAST), south: SOUTH, north: SOUTH.toReversed() };

const SPARK_COUNT = 9;
const SPARK_FRAMES = 5;

/** Each spark flies out from the middle of the bottom edge, and falls. */
export const SPARKS = Array.from({ length: SPARK_FRAMES }, (_, frame) => {
  /** @type {Map<string, string>} */
  const lit = new Map();
  for (let spark = 0; spark < SPARK_COUNT; spark++) {
    const angle = Math.PI * (0.14 + (0.72 * spark) / (SPARK_COUNT - 1));
    const flight = ((frame + spark * 2) % SPARK_FRAMES) / SPARK_FRAMES;
    for (let trail = 3; trail >= 0; trail--) {
      const reach = 5 + flight * 22 - trail;
      const [x, y] = [23 + Math.cos(angle) * reach, 25 - Math.sin(angle) * reach].map(Math.round);
      lit.set(`${x},${y}`, trail === 0 ? "T" : "#").set(`${x + 1},${y}`, "#");
    }
  }
  return outlined(drawn(48, 26, (x, y) => lit.get(`${x},${y}`) ?? "."));
});

/**
 * What goes round a room in trouble: hazard stripes for a contest, and a plain line for anything else.
 * @param {number} width
 * @param {number} height
 */
export function frames(width, height) {
  /** @type {(weight: number, isLit: (along: number) => boolean) => Sprite} */
  const frame = (weight, isLit) =>
    drawn(width, height, (x, y) => {
      const inset = Math.min(x, y, width - 1 - x, height - 1 - y);
      if (inset > weight + 1) return ".";
      if (inset === 0 || inset > weight) return "o";
      // As on a badge, a pale rim keeps it apart from the walls in greyscale.
      return inset === 1 ? "T" : isLit(x + y) ? "#" : "o";
    });
  return { striped: frame(5, (along) => along % 12 < 8), plain: frame(3, () => true) };
}

export const SKY = 192;

/**
 * A tile of scattered streaks, which joins itself on every side.
 * @param {number} count
 * @param {number} length
 * @param {number} slant
 * @param {number} thickness
 */
function fall(count, length, slant, thickness = 1) {
  const lit = new Set();
  for (let drop = 0; drop < count; drop++) {
    const [left, top] = [0, 1].map((axis) => Math.floor(chance(drop, count, axis) * SKY));
    for (let step = 0; step < length * thickness; step++) {
      const [across, down] = [step % thickness, Math.floor(step / thickness)];
      lit.add(((top + down) % SKY) * SKY + ((left + across - Math.round(down * slant) + SKY) % SKY));
    }
  }
  return drawn(SKY, SKY, (x, y) => (lit.has(y * SKY + x) ? "#" : "."));
}

/**
 * A tile of long, low banks, which joins itself on every side.
 * @param {number} seed
 */
function mist(seed) {
  const banks = Array.from({ length: 7 }, (_, bank) => [0, 1, 2].map((axis) => chance(bank, axis, seed)));
  /** @param {number} apart */
  const wrapped = (apart) => Math.min(Math.abs(apart), SKY - Math.abs(apart));
  return drawn(SKY, SKY, (x, y) => {
    const thickness = banks.reduce((sum, [left, top, size]) => {
      const reach = Math.hypot(wrapped(x - left * SKY) / (50 + 40 * size), wrapped(y - top * SKY) / (12 + 8 * size));
      return sum + Math.max(0, 1 - reach);
    }, 0);
    return thickness > 0.26 + 0.1 * chance(x >> 1, y, seed) ? "#" : ".";
  });
}

/**
 * The veils of each weather, and how many art pixels each drifts a tick. One that lies is on the ground. Made when first seen.
 * @type {Record<Weather, () => {veil: Sprite, x: number, y: number, lies?: boolean}[]>}
 */
export const VEILS = {
  clear: () => [],
  snow: () => [
    { veil: fall(170, 1, 0, 3), x: 0, y: 0, lies: true },
    { veil: fall(60, 2, 1, 6), x: 0, y: 0, lies: true },
    { veil: fall(46, 1, 0), x: -0.25, y: 0.5 },
    { veil: fall(12, 2, 0, 2), x: -0.5, y: 1 },
  ],
  rain: () => [{ veil: fall(70, 4, 0.25), x: -2, y: 8 }],
  thunderstorm: () => [
    { veil: fall(90, 5, 0.5), x: -5, y: 10 },
    { veil: fall(40, 9, 0.5), x: -7, y: 14 },
  ],
  fog: () => [1, 2].map((seed) => ({ veil: mist(seed), x: 0, y: 0 })),
};
