// Weather falls wherever there is no roof. Fog lies over everything, since nothing under it can be trusted: over the
// whole land, or in a bank over the district of one host.

import { SKY, VEILS } from "../../art/effects.js";
import { DRIFT, SKIES } from "../../art/palette.js";
import { pixel } from "../../art/pixels.js";
import { swell } from "../../core/hash.js";
import { TILE, inPixels } from "../land/grid.js";
import { offscreen } from "./pen.js";

/** @import { Weather } from "../../core/world.js" */
/** @import { Box, Land } from "../land/grid.js" */
/** @typedef {{weather: Weather, over: Path2D}} Sky */

// In art pixels: the steps of a fog bank's edge, and how far that wanders.
const EDGE = { step: 4, reach: 22, swell: 28 };

/** @type {WeakMap<Box, Sky>} */
const banks = new WeakMap();
/** @type {Map<Weather, {pattern: CanvasPattern, x: number, y: number, lies?: boolean}[]>} */
const veils = new Map();

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sky} sky
 */
export function drawTint(context, sky) {
  if (sky.weather === "clear") return;
  context.fillStyle = SKIES[sky.weather].tint;
  context.fill(sky.over, "evenodd");
  for (const { pattern } of veilsOf(context, sky.weather).filter(({ lies }) => lies)) {
    context.fillStyle = pattern;
    context.fill(sky.over, "evenodd");
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sky} sky
 * @param {number} tick
 */
export function drawVeils(context, sky, tick) {
  for (const { pattern, x, y } of veilsOf(context, sky.weather).filter(({ lies }) => !lies)) {
    // The veils repeat, so the drift can too, and stays small enough to be exact.
    const [across, down] = [x, y].map((speed) => Math.floor(speed * tick) % SKY);
    pattern.setTransform(new DOMMatrix([1, 0, 0, 1, across, down]));
    context.fillStyle = pattern;
    context.fill(sky.over, "evenodd");
  }
}

/**
 * The part of a view that a weather falls on. A path round all the roofs of a town would be slow to fill.
 * @param {Weather} weather
 * @param {Land} land
 * @param {Box} view
 */
export function exposed(weather, { width, height, roof }, view) {
  const path = new Path2D();
  path.rect(view.x, view.y, Math.ceil(view.width) + 1, Math.ceil(view.height) + 1);
  if (weather === "fog" || weather === "clear") return path;
  const [left, top] = [view.x, view.y].map((edge) => Math.max(0, Math.floor(edge / TILE)));
  const right = Math.min(width, Math.ceil((view.x + view.width) / TILE));
  const bottom = Math.min(height, Math.ceil((view.y + view.height) / TILE));
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const start = x;
      while (x < right && roof[y * width + x]) x++;
      if (x > start) path.rect(start * TILE, y * TILE, (x - start) * TILE, TILE);
    }
  }
  return path;
}

/**
 * Fog with a ragged edge, which keeps to the grid of art pixels.
 * @param {Box} area In tiles.
 * @returns {Sky}
 */
export function bankOver(area) {
  const known = banks.get(area);
  if (known) return known;
  const { x, y, width, height } = inPixels(area);
  /** @type {(x: number, y: number) => number} */
  const reach = (px, py) => {
    // It draws in towards the corners, which would otherwise be notched.
    const toCorner = Math.min(px - x, x + width - px) + Math.min(py - y, y + height - py);
    return 2 * Math.round(Math.min(toCorner / 2, swell(px / EDGE.swell, py / EDGE.swell) * EDGE.reach) / 2);
  };
  const over = new Path2D();
  // No two strips overlap, so that the fog is equally thick all over.
  for (let top = y; top < y + height; top += EDGE.step) {
    over.rect(x - reach(x, top), top, reach(x, top) + width + reach(x + width, top), EDGE.step);
  }
  for (let left = x; left < x + width; left += EDGE.step) {
    over.rect(left, y - reach(left, y), EDGE.step, reach(left, y));
    over.rect(left, y + height, EDGE.step, reach(left, y + height));
  }
  /** @type {Sky} */
  const bank = { weather: "fog", over };
  banks.set(area, bank);
  return bank;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Weather} weather
 */
function veilsOf(context, weather) {
  const made =
    veils.get(weather) ??
    VEILS[weather]().map(({ veil, x, y, lies }) => {
      const drop = pixel(lies ? DRIFT : SKIES[weather].drop);
      const pixels = Uint32Array.from(veil.join(""), (ink) => (ink === "#" ? drop : 0));
      const image = offscreen({ width: veil[0].length, height: veil.length, pixels });
      return { pattern: /** @type {CanvasPattern} */ (context.createPattern(image, "repeat")), x, y, lies };
    });
  veils.set(weather, made);
  return made;
}
