import assert from "node:assert/strict";
import { test } from "node:test";

import { chance } from "../../../src/garrison/server/static/core/hash.js";
import { Structure, Terrain, isWalkable } from "../../../src/garrison/server/static/map/land/grid.js";
import { Heap } from "../../../src/garrison/server/static/map/land/heap.js";
import { findPath } from "../../../src/garrison/server/static/map/land/paths.js";

function landOf(...rows) {
  const structure = Uint8Array.from(rows.join(""), (tile) => (tile === "#" ? Structure.wall : Structure.none));
  return { width: rows[0].length, height: rows.length, structure, terrain: structure.map(() => Terrain.path) };
}

const spelled = (path) => path?.map(({ x, y }) => `${x}${y}`).join(" ");
const lengthOf = (path) =>
  path.slice(1).reduce((sum, { x, y }, at) => sum + Math.hypot(x - path[at].x, y - path[at].y), 0);

/** By relaxing every move until nothing improves. */
function distancesFromCorner(land) {
  const best = new Array(land.width * land.height).fill(Infinity).with(0, 0);
  for (let improved = true; improved;) {
    improved = false;
    for (const at of best.keys()) {
      const [x, y] = [at % land.width, Math.floor(at / land.width)];
      for (let move = 0; move < 9; move++) {
        const [toX, toY] = [x + (move % 3) - 1, y + Math.floor(move / 3) - 1];
        const isOpen = isWalkable(land, toX, toY) && isWalkable(land, x, toY) && isWalkable(land, toX, y);
        const distance = best[at] + Math.hypot(toX - x, toY - y);
        if (isOpen && distance < best[toY * land.width + toX] - 1e-9)
          [best[toY * land.width + toX], improved] = [distance, true];
      }
    }
  }
  return best;
}

test("open ground is crossed diagonally", () => {
  assert.equal(spelled(findPath(landOf("...", "...", "..."), { x: 0, y: 0 }, { x: 2, y: 2 })), "00 11 22");
});

test("a corner is walked round, and a gap between two corners is no way through", () => {
  assert.equal(spelled(findPath(landOf(".#", ".."), { x: 0, y: 0 }, { x: 1, y: 1 })), "00 01 11");
  assert.equal(findPath(landOf(".#", "#."), { x: 0, y: 0 }, { x: 1, y: 1 }), null);
});

test("there is no way into a wall or off the land, and the way to here is here", () => {
  const [land, here] = [landOf(".#"), { x: 0, y: 0 }];
  assert.deepEqual(
    [{ x: 1, y: 0 }, { x: -1, y: 0 }, here].map((to) => findPath(land, here, to)),
    [null, null, [here]],
  );
});

test("in random mazes every path is a shortest one, and cuts no corner", () => {
  let found = 0;
  for (let seed = 0; seed < 40; seed++) {
    const row = (y) =>
      Array.from({ length: 12 }, (_, x) => (x + y > 0 && chance(x, y, seed) < 0.25 ? "#" : ".")).join("");
    const land = landOf(...Array.from({ length: 9 }, (_, y) => row(y)));
    for (const [at, distance] of distancesFromCorner(land).entries()) {
      const path = findPath(land, { x: 0, y: 0 }, { x: at % 12, y: Math.floor(at / 12) });
      assert.equal(path === null, distance === Infinity);
      if (!path) continue;
      found++;
      assert.ok(Math.abs(lengthOf(path) - distance) < 1e-6);
      for (const [place, { x, y }] of path.slice(1).entries()) {
        assert.ok(isWalkable(land, x, path[place].y) && isWalkable(land, path[place].x, y) && isWalkable(land, x, y));
      }
    }
  }
  assert.ok(found > 1000);
});

test("the heap gives its items back in order", () => {
  const [heap, numbers] = [new Heap(), Array.from({ length: 200 }, (_, at) => 1 + Math.floor(chance(at, 0) * 50))];
  for (const number of numbers) heap.push(number, number);
  assert.deepEqual(
    numbers.map(() => heap.pop()),
    numbers.toSorted((a, b) => a - b),
  );
  assert.equal(heap.pop(), undefined);
});
