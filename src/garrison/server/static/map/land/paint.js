// Paint one section of the land into pixels: ground and walls, their shadows, props, and last the light.

import { MATERIALS, SURFACES } from "../../art/palette.js";
import { baked, blend, pixel, stamp } from "../../art/pixels.js";
import { SHADOW } from "../../art/sprite.js";
import { PAVINGS, platform, wall, wilds } from "../../art/surfaces.js";
import { chance, pick } from "../../core/hash.js";
import { PROPS } from "./dressing.js";
import { Plot, Structure, TERRAINS, TILE, Terrain, WATER_LEVEL } from "./grid.js";
import { SECTION } from "./plan.js";

/** @import { Colour } from "../../art/palette.js" */
/** @import { Bitmap } from "../../art/pixels.js" */
/** @import { Surface } from "../../art/surfaces.js" */
/** @import { Land } from "./grid.js" */

/** How many tiles away a tile can change what is painted. */
export const REACH = 2;

const SIZE = SECTION * TILE;
const [SHADE, DARK, GLOW] = [SHADOW, SURFACES.ink, MATERIALS.flame].map(pixel);
/** @type {Colour[]} */
const HERALDRY = ["madder", "woad", "leaf", "plum", "teal"];
// From the dimmest band to the brightest. Bands, since a gradient would not be pixel art.
const LIGHTS = [
  [DARK, 34],
  [DARK, 22],
  [DARK, 11],
  [DARK, 0],
  [GLOW, 11],
  [GLOW, 24],
];

/**
 * @param {Land} land
 * @param {number} column
 * @param {number} row
 * @returns {Bitmap}
 */
export function paintSection(land, column, row) {
  const bitmap = { width: SIZE, height: SIZE, pixels: new Uint32Array(SIZE * SIZE) };
  const [left, top] = [column * SECTION, row * SECTION];

  /** @param {(x: number, y: number) => ((x: number, y: number, below: number) => number) | null} brushFor */
  function coat(brushFor) {
    for (let tile = 0; tile < SECTION * SECTION; tile++) {
      const [across, down] = [tile % SECTION, Math.floor(tile / SECTION)];
      const brush = brushFor(left + across, top + down);
      if (!brush) continue;
      for (let y = down * TILE; y < (down + 1) * TILE; y++) {
        for (let x = across * TILE; x < (across + 1) * TILE; x++) {
          bitmap.pixels[y * SIZE + x] = brush(left * TILE + x, top * TILE + y, bitmap.pixels[y * SIZE + x]);
        }
      }
    }
  }

  coat((x, y) => surfaceOf(land, x, y));
  coat((x, y) => shadowOn(land, x, y));
  for (let y = Math.max(0, top - REACH); y < Math.min(land.height, top + SECTION + REACH); y++) {
    for (let x = Math.max(0, left - REACH); x < Math.min(land.width, left + SECTION + REACH); x++) {
      if (land.prop[y * land.width + x]) stampProp(bitmap, land, x, y, (x - left) * TILE, (y - top) * TILE);
    }
  }
  coat((x, y) => lightOn(land, x, y));
  return bitmap;
}

/**
 * @param {Land} land
 * @param {number} x
 * @param {number} y
 * @returns {Surface}
 */
function surfaceOf(land, x, y) {
  const at = y * land.width + x;
  /** @param {(at: number) => boolean} test */
  const sides = (test) => ({
    north: test(at - land.width),
    east: test(at + 1),
    south: test(at + land.width),
    west: test(at - 1),
  });
  if (land.structure[at] === Structure.wall) {
    const joined = sides((next) => land.structure[next] === Structure.wall);
    return (px, py) => wall(px, py, joined);
  }
  const height = smooth(land, land.elevation);
  /** @type {Surface} */
  const wild = (px, py) => wilds(px, py, height(px, py) - WATER_LEVEL);
  const name = TERRAINS[land.terrain[at]];
  if (name === "grass" || name === "water") return wild;
  if (name === "plate") {
    const joined = sides((next) => land.plot[next] === Plot.bay);
    return (px, py) => platform(px, py, joined);
  }
  if (land.roof[at]) return PAVINGS[name];

  const grassy = sides((next) => land.terrain[next] === Terrain.grass && land.structure[next] === Structure.none);
  return (px, py) => {
    const [across, down, verge] = [px % TILE, py % TILE, chance(px >> 1, py >> 1) * 2.6 - 0.4];
    const isOvergrown =
      (grassy.west && across < verge) ||
      (grassy.east && TILE - 1 - across < verge) ||
      (grassy.north && down < verge) ||
      (grassy.south && TILE - 1 - down < verge);
    return isOvergrown ? wild(px, py) : PAVINGS[name](px, py);
  };
}

/**
 * Light comes from the top left.
 * @param {Land} land
 * @param {number} x
 * @param {number} y
 * @returns {((x: number, y: number, below: number) => number) | null}
 */
function shadowOn({ width, structure }, x, y) {
  const at = y * width + x;
  const [own, north, west] = [at, at - width, at - 1].map((tile) => structure[tile] === Structure.wall);
  if (own || !(north || west)) return null;
  return (px, py, below) => ((north && py % TILE < 3) || (west && px % TILE < 2) ? blend(below, SHADE) : below);
}

/**
 * @param {Land} land
 * @param {number} x
 * @param {number} y
 * @returns {((x: number, y: number, below: number) => number) | null}
 */
function lightOn(land, x, y) {
  const at = y * land.width + x;
  if (land.plot[at] !== Plot.room || land.structure[at] === Structure.wall) return null;
  const light = smooth(land, land.light);
  return (px, py, below) => {
    const [colour, alpha] = LIGHTS[Math.floor((light(px, py) / 256) * LIGHTS.length)];
    return blend(below, colour, alpha);
  };
}

/**
 * @param {Bitmap} bitmap
 * @param {Land} land
 * @param {number} x
 * @param {number} y
 * @param {number} left Where the tile is in the bitmap.
 * @param {number} top
 */
function stampProp(bitmap, land, x, y, left, top) {
  const at = y * land.width + x;
  const prop = PROPS[land.prop[at]];
  const picture = baked(prop.sprite, pick(HERALDRY, chance(land.style[at], 2)));
  // What grows wild does not stand in rows.
  const [dx, dy] = land.plot[at] === Plot.wild ? [8, 9].map((seed) => Math.floor(chance(x, y, seed) * 9) - 4) : [0, 0];
  stamp(bitmap, picture, left + prop.x + dx + ((TILE - picture.width) >> 1), top + prop.y + dy + TILE - picture.height);
}

/**
 * A layer's value at any pixel, between those of the four nearest tiles.
 * @param {Land} land
 * @param {Uint8Array} values
 * @returns {Surface}
 */
function smooth({ width, height }, values) {
  return (px, py) => {
    const x = Math.max(0, Math.min(width - 1.001, px / TILE - 0.5));
    const y = Math.max(0, Math.min(height - 1.001, py / TILE - 0.5));
    const across = x - (x | 0);
    const at = (y | 0) * width + (x | 0);
    const upper = values[at] + (values[at + 1] - values[at]) * across;
    const lower = values[at + width] + (values[at + width + 1] - values[at + width]) * across;
    return upper + (lower - upper) * (y - (y | 0));
  };
}
