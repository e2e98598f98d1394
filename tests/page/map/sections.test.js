import assert from "node:assert/strict";
import { test } from "node:test";

import { PROPS } from "../../../src/garrison/server/static/map/land/dressing.js";
import { TILE, box, grown, inPixels } from "../../../src/garrison/server/static/map/land/grid.js";
import { REACH, paintSection } from "../../../src/garrison/server/static/map/land/paint.js";
import { Sections } from "../../../src/garrison/server/static/map/land/sections.js";
import { layOut } from "../../../src/garrison/server/static/map/layout.js";
import { colony } from "./worlds.js";

const EVERYWHERE = box(0, 0, Infinity, Infinity);

/** `look` gives the sections that had to be painted. */
function counting(land) {
  const painted = [];
  const sections = new Sections((_, column, row) => painted.push(`${column},${row}`));
  sections.update(land);
  function look(view = EVERYWHERE) {
    Array.from(sections.within(view));
    return painted.splice(0);
  }
  return { sections, look };
}

const changed = (land, name, x, y) => ({ ...land, [name]: land[name].with(y * land.width + x, 255) });

test("only what is in view is painted, and only once", () => {
  const { look } = counting(layOut(colony(1)).land);
  assert.deepEqual(look(box(250, 260, 10, 10)), ["0,1", "1,1"]);
  assert.deepEqual(look(box(250, 260, 10, 10)), []);
  assert.deepEqual(look(box(-900, -900, 100, 100)), []);
});

test("equal land dirties nothing", () => {
  const { sections, look } = counting(layOut(colony(3)).land);
  look();
  sections.update(layOut(colony(3)).land);
  assert.deepEqual(look(), []);
});

test("a tile dirties its own section, and those that it can be seen from", () => {
  const { land } = layOut(colony(1));
  for (const [x, y, dirty] of [
    [24, 24, ["1,1"]],
    [31, 24, ["1,1", "2,1"]],
    [16, 16, ["0,0", "1,0", "0,1", "1,1"]],
  ]) {
    const { sections, look } = counting(land);
    look();
    sections.update(changed(land, "prop", x, y));
    assert.deepEqual(look(), dirty);
  }
});

test("a section that is out of view stays dirty until it is seen", () => {
  const { land } = layOut(colony(1));
  const { sections, look } = counting(land);
  look();
  for (const next of [changed(land, "light", 24, 24), changed(land, "light", 24, 24)]) sections.update(next);
  assert.deepEqual([look(box(0, 0, 10, 10)), look()], [[], ["1,1"]]);
});

test("a room that fills a gap dirties a few sections of the many", () => {
  const before = layOut(colony(19));
  const { sections, look } = counting(before.land);
  assert.ok(look().length > 50);
  sections.update(layOut(colony(20), before).land);
  const dirty = look().length;
  assert.ok(dirty >= 1 && dirty <= 4, String(dirty));
});

test("after any change the cache shows just what painting afresh would", () => {
  const sections = new Sections(paintSection);
  let layout = null;
  for (const [rooms, machines] of [
    [1, 0],
    [2, 0],
    [3, 5],
    [1, 2],
  ]) {
    layout = layOut(colony(rooms, machines), layout);
    sections.update(layout.land);
    for (const { picture, x, y } of sections.within(inPixels(grown(layout.plan.colony, 4)))) {
      const fresh = paintSection(layout.land, x / picture.width, y / picture.height);
      assert.ok(Buffer.from(fresh.pixels.buffer).equals(Buffer.from(picture.pixels.buffer)), `${rooms} at ${x},${y}`);
    }
  }
});

test("no prop reaches further than the cache looks", () => {
  const stray = 4;
  for (const { sprite, x, y } of PROPS) {
    assert.ok((sprite[0].length - TILE) / 2 + Math.abs(x) + stray <= REACH * TILE);
    assert.ok(Math.max(sprite.length - TILE - y, y) + stray <= REACH * TILE);
  }
});
