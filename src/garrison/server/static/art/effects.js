// What is laid over the colony: badges, sparks, the frame of a contested room, and the weather.

import { chance } from "../core/hash.js";
import { drawn, mirrored, outlined, remembered } from "./compose.js";

/** @import { Weather } from "../core/world.js" */
/** @import { Facing } from "./pawns.js" */
/** @import { Sprite } from "./sprite.js" */

/** The pale rim is what sets a red badge apart from the floor in greyscale. */
export const rimmed = remembered((/** @type {Sprite} */ shape) => outlined(outlined(shape, "T")));

/** The other half of a pulse. */
export const aglow = remembered((/** @type {Sprite} */ shape) => outlined(outlined(rimmed(shape), "#"), "#"));

const EAST = outlined(drawn(4, 7, (x, y) => (x <= 3 - Math.abs(y - 3) ? "#" : ".")));
const SOUTH = outlined(drawn(7, 4, (x, y) => (y <= 3 - Math.abs(x - 3) ? "#" : ".")));

/** @type {Record<Facing, Sprite>} */
export const ARROWS = { east: EAST, west: mirrored(EAST), south: SOUTH, north: SOUTH.toReversed() };

const SPARK_COUNT = 11;
const SPARK_FRAMES = 6;

/** Each spark flies out from the middle of the bottom edge, and falls. */
export const SPARKS = Array.from({ length: SPARK_FRAMES }, (_, frame) => {
  /** @type {Map<string, string>} */
  const lit = new Map();
  for (let spark = 0; spark < SPARK_COUNT; spark++) {
    const angle = Math.PI * (0.04 + (0.92 * spark) / (SPARK_COUNT - 1));
    const flight = ((frame + spark * 5) % SPARK_FRAMES) / SPARK_FRAMES;
    for (let trail = 0; trail < 4; trail++) {
      const reach = 4 + flight * 20 - trail;
      const [x, y] = [24 + Math.cos(angle) * reach, 22 - Math.sin(angle) * reach + reach ** 2 / 90].map(Math.round);
      for (const wide of trail < 2 ? [0, 1] : [0]) lit.set(`${x + wide},${y}`, trail === 0 && flight < 0.5 ? "T" : "#");
    }
  }
  return drawn(48, 28, (x, y) => lit.get(`${x},${y}`) ?? ".");
});

/**
 * Hazard stripes, with nothing inside them.
 * @param {number} width
 * @param {number} height
 */
export function stripedFrame(width, height) {
  return drawn(width, height, (x, y) => {
    const inset = Math.min(x, y, width - 1 - x, height - 1 - y);
    if (inset > 5) return ".";
    return inset % 5 === 0 || (x + y) % 12 >= 8 ? "o" : "#";
  });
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
 * The veils of each weather, and how many art pixels each drifts a tick. Made when first seen.
 * @type {Record<Weather, () => {veil: Sprite, x: number, y: number}[]>}
 */
export const VEILS = {
  clear: () => [],
  snow: () => [
    { veil: fall(46, 1, 0), x: -0.25, y: 0.5 },
    { veil: fall(12, 2, 0, 2), x: -0.5, y: 1 },
  ],
  rain: () => [{ veil: fall(70, 4, 0.25), x: -2, y: 8 }],
  thunderstorm: () => [
    { veil: fall(90, 5, 0.5), x: -5, y: 10 },
    { veil: fall(40, 9, 0.5), x: -7, y: 14 },
  ],
  fog: () => [
    { veil: fall(34, 5, 0, 70), x: 0, y: 0 },
    { veil: fall(21, 9, 0, 44), x: 0, y: 0 },
  ],
};
