// What part of the land is in view, and how large. An art pixel is always a whole number of device pixels.

import { TILE, box } from "../land/grid.js";

/** @import { Box, Point } from "../land/grid.js" */
/** @typedef {{width: number, height: number, ratio: number}} Screen In device pixels, `ratio` to a CSS pixel. */
/** @typedef {Point & {scale: number}} Camera The art pixel in the middle, and the device pixels to each. */

const LARGEST_FIT = 4;
const LARGEST_ZOOM = 8;
// For the frame of a room and the name on its wall.
const CLEARANCE = TILE / 2;

/**
 * @param {number} zoom
 * @param {number} ratio
 */
export function scaleFor(zoom, ratio) {
  return Math.max(1, Math.round(zoom * ratio));
}

/**
 * The largest scale that shows the whole of an area, and never less than 1x.
 * @param {Box} area
 * @param {Screen} screen
 * @param {number} covered The device pixels at the bottom that something lies over.
 * @returns {Camera}
 */
export function fit(area, { width, height, ratio }, covered = 0) {
  const fitting = Math.min(width / (area.width + 2 * CLEARANCE), (height - covered) / (area.height + 2 * CLEARANCE));
  const scale = Math.max(scaleFor(1, ratio), Math.min(scaleFor(LARGEST_FIT, ratio), Math.floor(fitting)));
  // If more than its outer walls would be cut off, it is shown from its corner, where the oldest rooms are.
  /** @type {(length: number, room: number) => number} */
  const middle = (length, room) => (length <= room + 2 * TILE ? length / 2 : room / 2 - CLEARANCE);
  return {
    x: area.x + middle(area.width, width / scale),
    y: area.y + middle(area.height, (height - covered) / scale) + covered / scale / 2,
    scale,
  };
}

/**
 * In art pixels, snapped to their grid.
 * @param {Camera} camera
 * @param {Screen} screen
 */
export function viewOf({ x, y, scale }, screen) {
  const [width, height] = [screen.width / scale, screen.height / scale];
  return box(Math.round(x - width / 2), Math.round(y - height / 2), width, height);
}

/**
 * One step in or out, with the same ground left under a point of the screen.
 * @param {Camera} camera
 * @param {1 | -1} direction
 * @param {Point} pivot
 * @param {Screen} screen
 * @returns {Camera}
 */
export function zoomed(camera, direction, pivot, { width, height, ratio }) {
  // On a dense screen one device pixel more is too small a step to see.
  const step = camera.scale + direction > 2 * scaleFor(2, ratio) ? scaleFor(1, ratio) : 1;
  const scale = Math.max(scaleFor(1, ratio), Math.min(scaleFor(LARGEST_ZOOM, ratio), camera.scale + direction * step));
  const shift = 1 / camera.scale - 1 / scale;
  return { x: camera.x + (pivot.x - width / 2) * shift, y: camera.y + (pivot.y - height / 2) * shift, scale };
}

/**
 * The colony cannot be lost from view.
 * @param {Camera} camera
 * @param {Box} area
 * @returns {Camera}
 */
export function confined({ x, y, scale }, area) {
  return { x: clamp(x, area.x, area.x + area.width), y: clamp(y, area.y, area.y + area.height), scale };
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
