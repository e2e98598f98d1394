import assert from "node:assert/strict";
import { test } from "node:test";

import { box, inPixels } from "../../../src/garrison/server/static/map/land/grid.js";
import { layOut } from "../../../src/garrison/server/static/map/layout.js";
import { confined, fit, viewOf, zoomed } from "../../../src/garrison/server/static/map/view/camera.js";
import { colony } from "./worlds.js";

// What the bar and the rail leave of 1440x900.
const stage = (ratio) => ({ width: 1120 * ratio, height: 860 * ratio, ratio });
const areaOf = (rooms) => inPixels(layOut(colony(rooms, 3)).plan.colony);

test("one room is 4x, six are 2x and twenty are 1x, in whole device pixels", () => {
  const scales = [1, 1.5, 2].map((ratio) => [1, 6, 20, 40].map((rooms) => fit(areaOf(rooms), stage(ratio)).scale));
  assert.deepEqual(scales, [
    [4, 2, 1, 1],
    [6, 3, 2, 2],
    [8, 4, 2, 2],
  ]);
});

test("a colony that is too large is shown from its corner", () => {
  const [area, screen] = [areaOf(40), stage(1)];
  const view = viewOf(fit(area, screen), screen);
  assert.deepEqual([area.x - view.x, area.y - view.y], [8, 8]);
});

test("the colony is fitted above a card", () => {
  const [area, screen] = [areaOf(0), stage(1)];
  const camera = fit(area, screen, 600);
  assert.ok((area.y + area.height - viewOf(camera, screen).y) * camera.scale <= 260);
});

test("zooming leaves the same ground under the pointer, and stops at 1x and 8x", () => {
  const [screen, pivot] = [stage(2), { x: 300, y: 1500 }];
  const under = ({ x, y, scale }) => [x + (300 - 1120) / scale, y + (1500 - 860) / scale].map(Math.round);
  let camera = { x: 900, y: 900, scale: 4 };
  const [ground, seen] = [under(camera), new Set()];
  for (const direction of [...Array(12).fill(1), ...Array(14).fill(-1)]) {
    camera = zoomed(camera, direction, pivot, screen);
    seen.add(camera.scale);
    assert.deepEqual(under(camera), ground);
  }
  assert.deepEqual(
    [...seen].sort((a, b) => a - b),
    [2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16],
  );
});

test("the camera cannot leave the colony", () => {
  assert.deepEqual(confined({ x: -999, y: 999, scale: 2 }, box(10, 10, 50, 50)), { x: 10, y: 60, scale: 2 });
});
