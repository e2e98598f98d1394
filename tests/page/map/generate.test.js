import assert from "node:assert/strict";
import { test } from "node:test";

import { STEPS, generate } from "../../../src/garrison/server/static/map/land/generate.js";
import {
  LAYERS,
  Structure,
  Terrain,
  isWalkable,
  inPixels,
  moved,
  tileOf,
} from "../../../src/garrison/server/static/map/land/grid.js";
import { findPath } from "../../../src/garrison/server/static/map/land/paths.js";
import { DOOR, SPOTS } from "../../../src/garrison/server/static/map/land/workshop.js";
import { layOut } from "../../../src/garrison/server/static/map/layout.js";
import { overlap } from "./boxes.js";
import { colony, session, world } from "./worlds.js";

const SIZES = [1, 2, 5, 7, 20, 40];

test("the pipeline is nine steps, in order", () => {
  const names = "elevation terrain plots prefabs corridors doors roofs props lighting";
  assert.equal(STEPS.map(({ name }) => name).join(" "), names);
});

test("the same seed gives the same land, and another seed other land", () => {
  const { plan } = layOut(colony(6, 4));
  assert.deepEqual(generate(plan), generate(structuredClone(plan)));
  for (const name of ["elevation", "terrain", "prop"]) {
    assert.notDeepEqual(generate(plan)[name], generate({ ...plan, seed: plan.seed + 1 })[name], name);
  }
});

test("each step makes flat typed arrays, and leaves what it was given alone", () => {
  const { plan } = layOut(colony(3, 2));
  for (const [place, step] of STEPS.entries()) {
    const land = generate(plan, STEPS.slice(0, place));
    const copies = structuredClone([land, plan]);
    const made = Object.entries(step(land, plan));
    assert.deepEqual([land, plan], copies, step.name);
    assert.ok(
      made.some(([name, values]) => values.some((value, at) => value !== land[name][at])),
      step.name,
    );
    for (const [name, values] of made) {
      assert.ok(LAYERS.includes(name) && values instanceof Uint8Array && values.length === land.width * land.height);
    }
  }
});

for (const columns of [Infinity, 1, 2]) {
  test(`every spot is reached from the gate, through its room's door (${columns} columns)`, () => {
    for (const rooms of SIZES) {
      const { plan, land } = layOut(colony(rooms, rooms), null, () => columns);
      for (const room of plan.rooms) {
        const door = moved(DOOR, room);
        assert.ok(findPath(land, plan.districts[0].entrance, door), room.id);
        const lane = { x: door.x, y: door.y + 1 };
        for (const spot of Object.values(SPOTS).flat()) {
          const path = findPath(land, lane, tileOf(moved(spot, inPixels(room))));
          assert.deepEqual(path?.[1], door, `${room.id} ${spot.x},${spot.y}`);
        }
      }
    }
  });
}

test("nothing is built over anything else, or in a pond, whatever the seed", () => {
  for (const [seed, rooms] of SIZES.entries()) {
    const plan = { ...layOut(colony(rooms, 3 * rooms)).plan, seed };
    const land = generate(plan);
    const [{ gatehouse, monument }] = plan.districts;
    const built = [...plan.rooms, ...plan.gardens, ...plan.bays, gatehouse, monument];
    for (const area of built) assert.equal(built.filter((other) => overlap(area, other)).length, 1);
    for (const [at, terrain] of land.terrain.entries()) {
      const tile = { x: at % land.width, y: Math.floor(at / land.width), width: 1, height: 1 };
      assert.ok(terrain !== Terrain.water || !overlap(tile, plan.colony));
    }
  }
});

test("a room is walled, roofed and lit, and the lane outside is open to the sky", () => {
  const { plan, land } = layOut(colony(1));
  const [room] = plan.rooms;
  const at = (x, y) => (room.y + y) * land.width + room.x + x;
  assert.deepEqual(
    [at(0, 0), at(9, 7), at(5, 7)].map((tile) => land.structure[tile]),
    [Structure.wall, Structure.wall, Structure.door],
  );
  assert.deepEqual([land.roof[at(3, 3)], land.roof[at(3, 8)]], [1, 0]);
  assert.ok(land.light[at(4, 4)] > land.light[at(1, 6)]);
  assert.ok(isWalkable(land, room.x + 3, room.y + 8) && !isWalkable(land, room.x + 4, room.y + 4));
});

test("a repository's worktrees look alike on every visit, wherever they stand", () => {
  const floorOf = (sessions) => {
    const { plan, land } = layOut(world({ sessions }));
    const { x, y, style } = plan.rooms.find(({ id }) => id.startsWith("/shop"));
    return [style, land.terrain[(y + 3) * land.width + x + 3]];
  };
  const alone = floorOf([session("a")]);
  assert.deepEqual(floorOf([...colony(5).sessions, session("b", { worktree: "/shop-2", repository: "/shop" })]), alone);
});

test("the land is kept for as long as the plan is the same", () => {
  const first = layOut(world({ sessions: [session("a")] }));
  assert.equal(layOut(world({ sessions: [session("a", { tool: "edit" }), session("b")] }), first).land, first.land);
  assert.notEqual(layOut(colony(2), first).land, first.land);
});
