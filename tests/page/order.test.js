import assert from "node:assert/strict";
import { test } from "node:test";

import { chance } from "../../src/garrison/server/static/core/hash.js";
import { unmoved } from "../../src/garrison/server/static/core/order.js";

const staying = (before, after, pinned) => [...unmoved([...before], [...after], pinned)].sort().join("");

test("a row that sinks or rises is the only one to move", () => {
  assert.deepEqual(
    ["bcdea", "eabcd", "abxcde", "ace"].map((after) => staying("abcde", after)),
    ["bcde", "abcd", "abcde", "ace"],
  );
});

test("the others move round a pinned row", () => {
  assert.equal(staying("abcde", "bcdae", "a"), "ae");
});

test("in any shuffle those that stay keep their order, and the pinned one is among them", () => {
  const before = [...Array(30).keys()];
  for (let seed = 0; seed < 100; seed++) {
    const after = before.toSorted((a, b) => chance(a, seed) - chance(b, seed));
    const kept = unmoved(before, after, seed % 30);
    const [then, now] = [before, after].map((list) => list.filter((item) => kept.has(item)));
    assert.deepEqual([now, kept.has(seed % 30)], [then, true]);
  }
});
