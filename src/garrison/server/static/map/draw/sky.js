// Weather falls wherever there is no roof. Fog lies over everything, since nothing under it can be trusted.

import { SKY, VEILS } from "../../art/effects.js";
import { DRIFT, SKIES } from "../../art/palette.js";
import { pixel } from "../../art/pixels.js";
import { TILE } from "../land/grid.js";
import { offscreen } from "./pen.js";

/** @import { Weather } from "../../core/world.js" */
/** @import { Land } from "../land/grid.js" */
/** @typedef {{weather: Weather, land: Land}} Sky */

/** @type {WeakMap<Land, Path2D>} */
const outdoors = new WeakMap();
/** @type {Map<Weather, {pattern: CanvasPattern, x: number, y: number, lies?: boolean}[]>} */
const veils = new Map();

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sky} sky
 */
export function drawTint(context, sky) {
  if (sky.weather === "clear") return;
  context.fillStyle = SKIES[sky.weather].tint;
  context.fill(exposed(sky), "evenodd");
  for (const { pattern } of veilsOf(context, sky.weather).filter(({ lies }) => lies)) {
    context.fillStyle = pattern;
    context.fill(exposed(sky), "evenodd");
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
    context.fill(exposed(sky), "evenodd");
  }
}

/** @param {Sky} sky */
function exposed({ weather, land }) {
  if (weather === "fog") return everywhere(land);
  const known = outdoors.get(land);
  if (known) return known;
  const path = everywhere(land);
  for (let start = land.roof.indexOf(1); start >= 0;) {
    const end = land.roof.indexOf(0, start);
    path.rect((start % land.width) * TILE, Math.floor(start / land.width) * TILE, (end - start) * TILE, TILE);
    start = land.roof.indexOf(1, end);
  }
  outdoors.set(land, path);
  return path;
}

/**
 * A very large screen sees past the land's edge.
 * @param {Land} land
 */
function everywhere({ width, height }) {
  const path = new Path2D();
  path.rect(-width * TILE, -height * TILE, 3 * width * TILE, 3 * height * TILE);
  return path;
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
