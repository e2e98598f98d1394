// Which parts of the screen are taken. Boxes are filed by the bands that they cross, so few need comparing.

import { overlap } from "../land/grid.js";

/** @import { Box } from "../land/grid.js" */

const BAND = 64;

export class Space {
  /** @type {Map<number, Box[]>} */
  #bands = new Map();

  /** @param {Box} area */
  take(area) {
    for (let band = Math.floor(area.y / BAND); band * BAND < area.y + area.height; band++) {
      if (!this.#bands.get(band)?.push(area)) this.#bands.set(band, [area]);
    }
  }

  /** @param {Box} area */
  isFree(area) {
    for (let band = Math.floor(area.y / BAND); band * BAND < area.y + area.height; band++) {
      if (this.#bands.get(band)?.some((other) => overlap(area, other))) return false;
    }
    return true;
  }
}
