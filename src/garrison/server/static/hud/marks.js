// The small pictures that every panel shares. Each is hidden from screen readers, as a word stands beside it.

import { portrait } from "../art/portraits.js";
import { layers } from "../art/sprite.js";
import { h } from "./dom.js";

/** @import { Colour } from "../art/palette.js" */
/** @import { Sprite } from "../art/sprite.js" */
/** @import { Signal } from "../core/signals.js" */
/** @import { View } from "./dom.js" */

/** @type {WeakMap<Sprite, Map<Colour, View[]>>} */
const traced = new WeakMap();

/** @param {Colour} colour */
export function toned(colour) {
  return { tone: `var(--${colour})` };
}

/**
 * @param {Sprite} sprite
 * @param {Colour} colour
 */
export function picture(sprite, colour, zoom = 2) {
  const colours = traced.get(sprite) ?? new Map();
  if (!colours.has(colour))
    traced.set(
      sprite,
      colours.set(
        colour,
        layers(sprite, colour).map((path) => h("path", path)),
      ),
    );
  const [width, height] = [sprite[0].length, sprite.length];
  const box = { viewBox: `0 0 ${width} ${height}`, width: width * zoom, height: height * zoom };
  return h("svg.sprite", { ...box, "aria-hidden": true }, ...colours.get(colour));
}

/** @param {Signal} signal */
export function icon({ shape, colour }) {
  return h("span.icon", {}, picture(shape, colour));
}

/** @param {Signal} signal */
export function badge(signal) {
  return h("span.badge", { vars: toned(signal.colour) }, icon(signal), signal.word);
}

/**
 * @param {string} vendor
 * @param {boolean} isSubagent
 */
export function face(vendor, isSubagent) {
  const { sprite, coat } = portrait(vendor, isSubagent);
  return h("span.face", {}, picture(sprite, coat));
}

/**
 * @param {number | null} share Of the goal; null is unknown.
 * @param {Colour} colour
 */
export function gauge(share, colour) {
  if (share === null) return h("span.gauge.hatched", { key: "hatched" });
  return h("span.gauge", {}, h("span.fill", { vars: { ...toned(colour), share: `${Math.min(1, share) * 100}%` } }));
}
