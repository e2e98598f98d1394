import assert from "node:assert/strict";
import { test } from "node:test";

import { chance } from "../../../src/garrison/server/static/core/hash.js";
import { assignPlots } from "../../../src/garrison/server/static/map/land/plots.js";

const roomsOf = (names) => [...names].map((name) => ({ id: name, repository: name[0] }));
const singles = (count) => Array.from({ length: count }, (_, room) => ({ id: room, repository: room }));
const sizeOf = (plots) => ["x", "y"].map((axis) => Math.max(...[...plots.values()].map((plot) => plot[axis])) + 1);
const touch = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y) === 1;

test("plots fill outward from a corner", () => {
  const sizes = [1, 2, 3, 6, 7, 20, 40].map((count) => sizeOf(assignPlots(singles(count))).join("x"));
  assert.deepEqual(sizes, ["1x1", "2x1", "2x2", "3x2", "3x3", "5x4", "7x6"]);
});

test("a narrow page has fewer columns", () => {
  assert.deepEqual(
    [1, 2].map((columns) => sizeOf(assignPlots(singles(6), new Map(), columns))),
    [
      [1, 6],
      [2, 3],
    ],
  );
});

test("a repository's worktrees stand side by side", () => {
  for (let seed = 0; seed < 200; seed++) {
    const names = Array.from(
      { length: 2 + (seed % 23) },
      (_, room) => "abcdef"[Math.floor(chance(room, seed) * 6)] + room,
    );
    const plots = assignPlots(roomsOf(names));
    for (const name of names) {
      const siblings = names.filter((other) => other !== name && other[0] === name[0]);
      assert.ok(!siblings.length || siblings.some((other) => touch(plots.get(name), plots.get(other))), `${names}`);
    }
  }
});

test("a worktree that comes later still goes beside its repository", () => {
  const before = assignPlots(roomsOf(["a1", "b1", "c1", "d1", "e1"]));
  const after = assignPlots(roomsOf(["a1", "b1", "c1", "d1", "e1", "d2"]), before);
  assert.ok(touch(after.get("d1"), after.get("d2")));
});

test("rooms keep their places, and never share one, as others come and go", () => {
  let plots = new Map();
  const present = new Set();
  for (let turn = 0; turn < 400; turn++) {
    const name = "abcde"[Math.floor(chance(turn, 0) * 5)] + Math.floor(chance(turn, 1) * 5);
    if (!present.delete(name)) present.add(name);
    const next = assignPlots(roomsOf(present), plots);
    for (const kept of [...present].filter((room) => plots.has(room)))
      assert.deepEqual(next.get(kept), plots.get(kept));
    assert.equal(new Set([...next.values()].map(({ x, y }) => `${x},${y}`)).size, present.size);
    assert.ok(!present.size || Math.max(...sizeOf(next)) <= 9, "the colony has drifted");
    plots = next;
  }
});
