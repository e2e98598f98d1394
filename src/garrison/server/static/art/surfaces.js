// What the ground and the walls look like, as a rule from a position in art pixels to a pixel.

import { chance } from "../core/hash.js";
import { masonry } from "./gatehouse.js";
import { GROUNDS, MATERIALS } from "./palette.js";
import { pixel } from "./pixels.js";
import { rows } from "./sprite.js";

/** @typedef {(x: number, y: number) => number} Surface */
/** @typedef {{north: boolean, east: boolean, south: boolean, west: boolean}} Sides */

const FACE_HEIGHT = 10;
const [GRASS, WATER, SOIL] = [GROUNDS.grass, GROUNDS.water, GROUNDS.soil].map((tones) => tones.map(pixel));
const { cap, capLight, capJoint, outline } = MATERIALS;
const [CAP, CAP_LIGHT, JOINT, CAP_EDGE] = [cap, capLight, capJoint, outline].map(pixel);
/** @type {Record<string, number>} */
const MASONRY = { z: pixel(MATERIALS.mortar), f: pixel(MATERIALS.face), F: pixel(MATERIALS.faceLight) };

const WEAR = rows`
  ........
  .#......
  ..##....
  ....#.#.
  ....##..
  ...#....`;

/**
 * Blocks in staggered courses.
 * @param {string[]} tones
 * @param {number} width
 * @param {number} height
 * @param {number} stagger How far each course is shifted from the last.
 * @returns {Surface}
 */
function paving(tones, width, height, stagger) {
  const [base, variant, seam] = tones.map(pixel);
  return (x, y) => {
    const course = Math.floor(y / height);
    const along = x + course * stagger;
    if (y % height === height - 1 || along % width === width - 1) return seam;
    if (WEAR[(y & 15) - 5]?.[(x & 15) - 4] === "#" && chance(x >> 4, y >> 4, 1) < 1 / 12) return seam;
    return chance(Math.floor(along / width), course) < 0.35 ? variant : base;
  };
}

/** @type {Record<Exclude<keyof typeof GROUNDS, "grass" | "water">, Surface>} */
export const PAVINGS = {
  oak: paving(GROUNDS.oak, 37, 5, 14),
  slate: paving(GROUNDS.slate, 16, 12, 8),
  brick: paving(GROUNDS.brick, 12, 6, 6),
  moss: paving(GROUNDS.moss, 14, 9, 5),
  plate: paving(GROUNDS.plate, 16, 16, 0),
  path: paving(GROUNDS.path, 7, 5, 3),
  soil: (x, y) => SOIL[[0, 0, 0, 1, 1, 2, 2, 1][y & 7]],
};

/**
 * Grass in broad patches, or a pond.
 * @param {number} x
 * @param {number} y
 * @param {number} height Above the water.
 */
export function wilds(x, y, height) {
  if (height < -2) return chance(x >> 2, y) < 0.012 ? WATER[2] : WATER[Number(height < -12)];
  if (height < 0) return WATER[2];
  if (height < 3) return SOIL[0];
  const ragged = height + chance(x >> 1, y >> 1) * 7;
  return GRASS[ragged < 28 ? 2 : Number(ragged > 92)];
}

/**
 * The floor of the bay, raised a step above the grass.
 * @param {number} x
 * @param {number} y
 * @param {Sides} joined
 */
export function platform(x, y, joined) {
  const [across, down] = [x & 15, y & 15];
  if ((!joined.west && across === 0) || (!joined.east && across === 15)) return CAP_EDGE;
  if (!joined.south && down > 11) return [MASONRY.F, CAP_LIGHT, CAP_LIGHT, CAP_EDGE][down - 12];
  return across % 10 === 2 && down % 10 === 2 ? MASONRY.F : PAVINGS.plate(x, y);
}

/**
 * A dark cap, and a lit face wherever the wall ends to the south.
 * @param {number} x
 * @param {number} y
 * @param {Sides} joined
 */
export function wall(x, y, joined) {
  const [across, down] = [x & 15, y & 15];
  const foot = joined.south ? 16 : 16 - FACE_HEIGHT;
  if ((!joined.west && across === 0) || (!joined.east && across === 15)) return CAP_EDGE;
  if (down >= foot) return MASONRY[masonry(x, down - foot)];
  if (!joined.north && down === 0) return CAP_EDGE;
  if ((!joined.north && down === 1) || (!joined.west && across === 1)) return CAP_LIGHT;
  if (down === foot - 1 && !joined.south) return CAP_LIGHT;
  const isJoint = joined.south ? (y + (across >> 3) * 4) % 8 === 7 || across === 8 : across === 7;
  return isJoint ? JOINT : CAP;
}
