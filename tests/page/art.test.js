import assert from "node:assert/strict";
import { test } from "node:test";

import { GATEHOUSE } from "../../src/garrison/server/static/art/gatehouse.js";
import { COATS, SIGNALS, SURFACES } from "../../src/garrison/server/static/art/palette.js";
import { portrait } from "../../src/garrison/server/static/art/portraits.js";
import { SHAPES } from "../../src/garrison/server/static/art/shapes.js";
import { layers } from "../../src/garrison/server/static/art/sprite.js";
import { ACTIVITIES, ALERTS } from "../../src/garrison/server/static/core/signals.js";

function luminance(hex) {
  const channels = hex.match(/\w\w/g).map((pair) => parseInt(pair, 16) / 255);
  const [red, green, blue] = channels.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

test("every signal and text colour has a contrast of 5:1 on a panel", () => {
  for (const colour of [...Object.values(SIGNALS), SURFACES.text, SURFACES.dim]) {
    assert.ok((luminance(colour) + 0.05) / (luminance(SURFACES.panel) + 0.05) >= 5, colour);
  }
});

test("no two states share a shape", () => {
  const signals = [...new Set([...Object.values(ALERTS), ...Object.values(ACTIVITIES)])];
  assert.equal(new Set(signals.map(({ shape }) => shape)).size, signals.length);
});

test("every sprite is a rectangle", () => {
  const portraits = Object.keys(COATS).map((vendor) => portrait(vendor, false).sprite);
  for (const sprite of [GATEHOUSE, ...Object.values(SHAPES), ...portraits]) {
    assert.equal(new Set(sprite.map((row) => row.length)).size, 1, sprite.join("\n"));
  }
});

test("a vendor without a hat of its own goes bareheaded", () => {
  assert.deepEqual(portrait("constructor", false), portrait("other", false));
});

test("a sprite becomes one path a colour", () => {
  assert.deepEqual(layers([".##", "o.."], "fine"), [
    { fill: SIGNALS.fine, d: "M1 0h2v1H1z" },
    { fill: SURFACES.ink, d: "M0 1h1v1H0z" },
  ]);
});
