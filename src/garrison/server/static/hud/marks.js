// The small pictures that every panel shares. Each is hidden from screen readers, as a word stands beside it.

import { portrait } from "../art/portraits.js";
import { layers } from "../art/sprite.js";
import { h } from "./dom.js";

/** @import { Colour } from "../art/palette.js" */
/** @import { Sprite } from "../art/sprite.js" */
/** @import { Signal } from "../core/signals.js" */
/** @import { Outfit } from "../core/world.js" */
/** @import { View } from "./dom.js" */

const ALARMING = ["critical", "warning", "needs"];

/** @type {WeakMap<Sprite, Map<string, View>>} */
const traced = new WeakMap();

/** @param {Colour} colour */
export function toned(colour) {
  return { tone: `var(--${colour})` };
}

/**
 * The same view every time, which `patch` then passes over.
 * @param {Sprite} sprite
 * @param {Colour} colour
 * @returns {View}
 */
export function picture(sprite, colour, zoom = 2) {
  const variants = traced.get(sprite) ?? new Map();
  const variant = `${colour} ${zoom}`;
  if (!variants.has(variant)) traced.set(sprite, variants.set(variant, trace(sprite, colour, zoom)));
  return variants.get(variant);
}

/**
 * @param {Sprite} sprite
 * @param {Colour} colour
 * @param {number} zoom
 */
function trace(sprite, colour, zoom) {
  const [width, height] = [sprite[0].length, sprite.length];
  const box = { viewBox: `0 0 ${width} ${height}`, width: width * zoom, height: height * zoom };
  return h("svg.sprite", { ...box, "aria-hidden": true }, ...layers(sprite, colour).map((path) => h("path", path)));
}

/** @param {Signal} signal */
export function icon({ shape, colour }) {
  return h("span.icon", {}, picture(shape, colour));
}

/** @param {Signal} signal */
export function badge(signal) {
  const tag = ALARMING.includes(signal.colour) ? "span.badge" : "span.badge.calm";
  return h(tag, { vars: toned(signal.colour) }, icon(signal), signal.word);
}

/**
 * @param {string} vendor
 * @param {boolean} isSubagent
 * @param {Outfit | null} [outfit]
 */
export function face(vendor, isSubagent, outfit = null, zoom = 2) {
  const { sprite, coat } = portrait(vendor, isSubagent, outfit);
  return h("span.face", {}, picture(sprite, coat, zoom));
}

/**
 * @param {number | null} share Of the goal; null is unknown.
 * @param {Colour} colour
 */
export function gauge(share, colour) {
  if (share === null) return h("span.gauge.hatched", { key: "hatched" });
  return h("span.gauge", {}, h("span.fill", { vars: { ...toned(colour), share: `${Math.min(1, share) * 100}%` } }));
}

/**
 * A gauge without the notches of the context's stages.
 * @param {number | null} share Null is unknown.
 */
export function progress(share) {
  return h("span.progress", {}, gauge(share, "dim"));
}
