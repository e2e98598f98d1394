// Draws sprites on the grid of art pixels.

import { PALETTE } from "../../art/palette.js";
import { baked } from "../../art/pixels.js";
import { perColour } from "../../art/sprite.js";

/** @import { Colour } from "../../art/palette.js" */
/** @import { Bitmap } from "../../art/pixels.js" */
/** @import { Sprite } from "../../art/sprite.js" */
/** @import { Box, Point } from "../land/grid.js" */

// Making a canvas is slow, so one serves for all.
const scratch = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));

/** @param {Bitmap} bitmap */
export function offscreen({ width, height, pixels }) {
  Object.assign(scratch.canvas, { width, height });
  scratch.putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width), 0, 0);
  return scratch.canvas.transferToImageBitmap();
}

const imageOf = perColour((sprite, colour) => offscreen(baked(sprite, colour)));

export class Pen {
  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.context = context;
  }

  /**
   * From now on, draw at this scale, with this art pixel in the corner.
   * @param {Point} corner
   * @param {number} scale
   */
  aim({ x, y }, scale) {
    this.context.setTransform(scale, 0, 0, scale, -x * scale, -y * scale);
    this.context.imageSmoothingEnabled = false;
  }

  /**
   * @param {Sprite} sprite
   * @param {number} left
   * @param {number} top
   * @param {Colour} colour
   */
  place(sprite, left, top, colour = "other") {
    this.context.drawImage(imageOf(sprite, colour), Math.round(left), Math.round(top));
  }

  /**
   * By the middle of its foot.
   * @param {Sprite} sprite
   * @param {number} x
   * @param {number} y
   * @param {Colour} [colour]
   */
  stand(sprite, x, y, colour) {
    this.place(sprite, Math.round(x) - (sprite[0].length >> 1), y - sprite.length, colour);
  }

  /**
   * @param {Box} area
   * @param {Colour} colour
   */
  fill({ x, y, width, height }, colour, alpha = 1) {
    this.context.globalAlpha = alpha;
    this.context.fillStyle = PALETTE[colour];
    this.context.fillRect(x, y, width, height);
    this.context.globalAlpha = 1;
  }

  /**
   * @param {Point[]} points
   * @param {Colour} colour
   * @param {number} size
   */
  dot(points, colour, size) {
    this.context.fillStyle = PALETTE[colour];
    const back = size >> 1;
    for (const { x, y } of points) this.context.fillRect(Math.round(x) - back, Math.round(y) - back, size, size);
  }
}
