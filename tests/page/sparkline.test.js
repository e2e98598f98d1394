import assert from "node:assert/strict";
import { test } from "node:test";

import { COLUMNS, ROWS, sparkline } from "../../src/garrison/server/static/core/sparkline.js";

const history = (...readings) => readings.map(([second, count]) => [new Date(second * 1000).toISOString(), count]);

test("a reading holds until the next, and the goal stays under the top", () => {
  const { heights, goal } = sparkline(history([0, 55], [100, 100]), 100);
  assert.deepEqual(heights, [...Array(COLUMNS - 1).fill(ROWS / 2), goal]);
  assert.ok(goal < ROWS);
});

test("the peak before a compaction is kept, and lowers the goal's line", () => {
  const { heights, goal } = sparkline(history([0, 10], [500, 200], [501, 50], [1000, 50]), 100);
  assert.deepEqual([Math.max(...heights), heights.at(-1), goal], [ROWS, ROWS / 4, ROWS / 2]);
});

test("readings of one instant end at the latest, and nought still shows", () => {
  assert.deepEqual(sparkline(history([5, 110], [5, 0]), 100).heights, [ROWS, ...Array(COLUMNS - 1).fill(1)]);
});
