// The land's pictures, one for each section. New land sets the dirty bits of the sections that it changes, and a
// dirty section is painted again when it is next looked at.

import { LAYERS, TILE } from "./grid.js";
import { REACH } from "./paint.js";
import { SECTION } from "./plan.js";

/** @import { Box, Land } from "./grid.js" */

/** @template Picture */
export class Sections {
  /** @type {Land | null} */
  #land = null;
  /** @type {Map<string, {picture: Picture, dirty: boolean}>} */
  #cache = new Map();
  #paint;

  /** @param {(land: Land, column: number, row: number) => Picture} paint */
  constructor(paint) {
    this.#paint = paint;
  }

  /** @param {Land} land */
  update(land) {
    const before = this.#land;
    this.#land = land;
    for (const [key, section] of this.#cache) {
      const [column, row] = key.split(",").map(Number);
      if (column * SECTION >= land.width || row * SECTION >= land.height) this.#cache.delete(key);
      else section.dirty ||= !before || differs(before, land, column, row);
    }
  }

  /**
   * Those that show in a view, each with its corner. All in art pixels.
   * @param {Box} view
   */
  *within(view) {
    const land = this.#land;
    if (!land) return;
    const size = SECTION * TILE;
    const right = Math.min(land.width * TILE, view.x + view.width);
    const bottom = Math.min(land.height * TILE, view.y + view.height);
    for (let row = Math.max(0, Math.floor(view.y / size)); row * size < bottom; row++) {
      for (let column = Math.max(0, Math.floor(view.x / size)); column * size < right; column++) {
        let section = this.#cache.get(`${column},${row}`);
        if (!section || section.dirty) {
          section = { picture: this.#paint(land, column, row), dirty: false };
          this.#cache.set(`${column},${row}`, section);
        }
        yield { picture: section.picture, x: column * size, y: row * size };
      }
    }
  }
}

/**
 * @param {Land} a
 * @param {Land} b
 * @param {number} column
 * @param {number} row
 */
function differs(a, b, column, row) {
  const [right, bottom] = [(column + 1) * SECTION + REACH, (row + 1) * SECTION + REACH];
  const [width, height] = [Math.min(right, a.width), Math.min(bottom, a.height)];
  if (width !== Math.min(right, b.width) || height !== Math.min(bottom, b.height)) return true;
  return LAYERS.some((name) => {
    const [before, after] = [a[name], b[name]];
    for (let y = Math.max(0, row * SECTION - REACH); y < height; y++) {
      for (let x = Math.max(0, column * SECTION - REACH); x < width; x++) {
        if (before[y * a.width + x] !== after[y * b.width + x]) return true;
      }
    }
    return false;
  });
}
