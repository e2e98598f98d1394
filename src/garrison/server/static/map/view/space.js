// Which parts of the screen are taken. Boxes are filed by the bands that they cross, so few need comparing.

import { clamp } from "./camera.js";

/** @import { Box } from "../land/grid.js" */
/** @import { Screen } from "./camera.js" */

const BAND = 64;

export class Space {
  /** @type {Box[][]} */
  #bands;
  #screen;

  /** @param {Screen} screen */
  constructor(screen) {
    this.#screen = screen;
    this.#bands = Array.from({ length: Math.ceil(screen.height / BAND) }, () => []);
  }

  /** @param {Box} area */
  take(area) {
    for (let band = Math.floor(area.y / BAND); band * BAND < area.y + area.height; band++)
      this.#bands[band]?.push(area);
    return area;
  }

  /**
   * Take the first free place, each having been pushed onto the screen.
   * @param {number[]} corners An x and a y for each place, flat: this runs hundreds of times a frame.
   * @param {number} width
   * @param {number} height
   * @param {number} margin To keep from the screen's edge.
   */
  claim(corners, width, height, margin = 0) {
    for (let at = 0; at < corners.length; at += 2) {
      const x = clamp(corners[at], margin, this.#screen.width - margin - width);
      const y = clamp(corners[at + 1], margin, this.#screen.height - margin - height);
      if (this.isFree(x, y, x + width, y + height)) return this.take({ x, y, width, height });
    }
    return null;
  }

  /**
   * @param {number} left
   * @param {number} top
   * @param {number} right
   * @param {number} bottom
   */
  isFree(left, top, right, bottom) {
    for (let band = Math.floor(top / BAND); band * BAND < bottom; band++) {
      for (const { x, y, width, height } of this.#bands[band] ?? []) {
        if (x < right && left < x + width && y < bottom && top < y + height) return false;
      }
    }
    return true;
  }
}
