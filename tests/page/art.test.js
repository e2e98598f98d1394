import assert from "node:assert/strict";
import { test } from "node:test";

import { COATS, SIGNALS, SURFACES } from "../../src/garrison/server/static/art/palette.js";
import { pawn } from "../../src/garrison/server/static/art/pawns.js";
import { portrait } from "../../src/garrison/server/static/art/portraits.js";
import { inks, layers } from "../../src/garrison/server/static/art/sprite.js";
import { ACTIVITIES, ALERTS } from "../../src/garrison/server/static/core/signals.js";

const FACINGS = ["north", "east", "south", "west"];
const INKS = inks("other");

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

/** Every sprite in whatever a module exports. */
function spritesIn(value) {
  if (Array.isArray(value) && typeof value[0] === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(spritesIn) : [];
}

test("every sprite is a rectangle, in inks that exist", async () => {
  const names = ["effects", "gatehouse", "helpers", "loads", "machines", "nature", "props", "shapes", "stations"];
  const modules = await Promise.all(names.map((name) => import(`../../src/garrison/server/static/art/${name}.js`)));
  const pawns = Object.keys(COATS).flatMap((vendor) => FACINGS.map((facing) => pawn(vendor, facing, false)));
  for (const sprite of spritesIn([modules, pawns])) {
    assert.equal(new Set(sprite.map((row) => row.length)).size, 1, sprite.join("\n"));
    assert.ok(
      [...sprite.join("")].every((ink) => ink === "." || ink in INKS),
      sprite.join("\n"),
    );
  }
});

test("as black shapes, any two vendors differ by at least a dozen pixels", () => {
  for (const facing of FACINGS) {
    const shapes = Object.keys(COATS).map((vendor) =>
      [...pawn(vendor, facing, false).join("")].map((ink) => ink !== "."),
    );
    for (const [place, shape] of shapes.entries()) {
      for (const other of shapes.slice(place + 1))
        assert.ok(shape.filter((isInk, at) => isInk !== other[at]).length >= 12);
    }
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
