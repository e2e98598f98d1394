import assert from "node:assert/strict";
import { test } from "node:test";

import { chance } from "../../../src/garrison/server/static/core/hash.js";
import { box, common, contains, inPixels, moved, tileOf } from "../../../src/garrison/server/static/map/land/grid.js";
import { findPath } from "../../../src/garrison/server/static/map/land/paths.js";
import { DOOR } from "../../../src/garrison/server/static/map/land/workshop.js";
import { hasShifted, layOut } from "../../../src/garrison/server/static/map/layout.js";
import { Crowd } from "../../../src/garrison/server/static/map/life/crowd.js";
import { arrange } from "../../../src/garrison/server/static/map/view/labels.js";
import { signsOf } from "../../../src/garrison/server/static/map/view/signs.js";
import { Targets } from "../../../src/garrison/server/static/map/view/targets.js";
import { ago, host, session, staged, world } from "./worlds.js";

const times = (count, make) => Array.from({ length: count }, (_, number) => make(number));
const on = (name, room, fields) => session(`${room}@${name}`, { host: name, worktree: `/room${room}`, ...fields });
const connector = (name, id) => ({ id: `c${id}@${name}`, name: "github", state: "up", host: name });

/** Hosts of many sizes, some of them empty, all with the same paths. */
function town(count, seed = 0) {
  const names = ["local", ...times(count, (number) => `h${number}`)];
  const some = (most, axis, make) =>
    names.flatMap((name, at) => times(Math.floor(chance(at, axis, seed) * most), (number) => make(name, number)));
  const hosts = names.slice(1).map((name) => host(name));
  return { hosts, sessions: some(8, 0, on), connectors: some(14, 1, connector) };
}

function boards({ layout: { plan }, tableau }, view, reserved = []) {
  const signs = signsOf(tableau, plan, new Targets(tableau, plan, new Map()), { zoom: 1, hovered: null, view });
  const lens = { view, scale: 1, screen: { ...view, ratio: 1 }, measure: ({ text }) => 7 * text.length, reserved };
  const { labels } = arrange({ badges: [], signs }, lens);
  return labels.filter(({ plate }) => plate.board).map(({ plate }) => plate.runs.map(({ text }) => text).join(" "));
}

for (const columns of [Infinity, 1, 2]) {
  test(`districts stand apart, and each room is reached from its own gate (${columns} columns)`, () => {
    for (const count of [1, 3, 12]) {
      const { plan, land } = layOut(world(town(count, count)), null, () => columns);
      assert.equal(plan.districts.length, count + 1);
      for (const { area, rooms, gardens, bays, gatehouse, monument, entrance } of plan.districts) {
        assert.equal(plan.districts.filter((other) => common(area, other.area)).length, 1);
        const built = [...rooms, ...gardens, ...bays, gatehouse, ...(monument ? [monument] : [])];
        for (const part of built) assert.equal(built.filter((other) => common(part, other)).length, 1);
        for (const room of rooms) {
          assert.ok(findPath(land, entrance, moved(DOOR, room)).slice(1).every((tile) => contains(area, tile)));
        }
      }
    }
  });
}

test("pawns and machines stand in the district of their host", () => {
  const { layout, tableau } = staged(town(5));
  const hostAt = (point) => layout.plan.districts.find(({ area }) => contains(area, tileOf(point))).host;
  const machines = tableau.wards.flatMap((ward) => ward.machines);
  assert.ok(tableau.figures.length > 10 && machines.length > 10);
  for (const { key, spot } of tableau.figures) assert.equal(hostAt(spot), key.split("@")[1]);
  for (const machine of machines) assert.equal(hostAt(machine), machine.key.split("@")[1]);
});

test("once each district has been at its fullest, no room moves whatever comes and goes", () => {
  const { hosts } = town(3);
  const names = ["local", ...hosts.map(({ name }) => name)];
  const fullest = names.flatMap((name) => times(6, (room) => on(name, room)));
  const connectors = names.flatMap((name) => times(12, (id) => connector(name, id)));
  let before = layOut(world({ hosts, sessions: fullest, connectors }));
  for (let turn = 0; turn < 40; turn++) {
    const isThere = (_, at) => chance(at, turn) < 0.6;
    const sessions = names.flatMap((name) => times(6, (room) => on(name, room + (turn % 4)))).filter(isThere);
    const after = layOut(world({ hosts, sessions, connectors: connectors.filter(isThere) }), before);
    const earlier = new Map(before.plan.rooms.map((room) => [room.id, room]));
    for (const room of after.plan.rooms) assert.deepEqual(room, earlier.get(room.id) ?? room);
    assert.deepEqual(after.plan.walls, before.plan.walls);
    before = after;
  }
});

test("a district that outgrows its walls pushes aside only those after it", () => {
  const [hosts, sessions] = [[..."abc"].map((name) => host(name)), ["local", ..."abc"].map((name) => on(name, 0))];
  const before = layOut(world({ hosts, sessions }));
  const after = layOut(world({ hosts, sessions: [...sessions, on("b", 1)] }), before);
  const shifts = after.plan.districts.map(({ rooms }, at) => rooms[0].x - before.plan.districts[at].rooms[0].x);
  assert.deepEqual([shifts, hasShifted(before.plan, after.plan)], [[0, 0, 0, 11], true]);
  assert.equal(hasShifted(after.plan, layOut(world({ hosts }), after).plan), false);
});

test("each district has a sign, and only those that are not heard lie in fog", () => {
  const hosts = [
    host("live"),
    host("slow", { mode: "batch", read_at: ago(45) }),
    host("old", { weather: "fog" }),
    host("gone", { link: "lost", weather: "fog", read_at: ago(125) }),
    host("x".repeat(80), { link: "lost", weather: "fog", read_at: null }),
  ];
  const shown = staged({ hosts });
  assert.deepEqual(boards(shown, inPixels(shown.layout.plan.colony)), [
    ...["This machine", "live", "slow batch, 45s ago", "old stale", "gone lost 2m ago"],
    "xxxxxxx…xxxxxxx never reached",
  ]);
  assert.deepEqual(
    shown.tableau.wards.map(({ foggy }) => foggy),
    [false, false, false, true, true, true],
  );
});

test("a sign follows the view into its district, and steps out from under the buttons", () => {
  const shown = staged({ hosts: [host("build")], sessions: times(9, (room) => on("build", room)) });
  const { x, y } = inPixels(shown.layout.plan.districts[1].yard);
  assert.deepEqual(boards(shown, box(x + 100, y + 200, 300, 150), [box(50, 0, 250, 34)]), ["build"]);
});

test("a machine that is watched alone has neither walls nor a sign", () => {
  const shown = staged({ sessions: [session("a")] });
  assert.deepEqual([shown.layout.plan.walls, boards(shown, inPixels(shown.layout.plan.extent))], [[], []]);
});

test("a newcomer comes in by its own host's gate, unless nobody walks there", () => {
  const [hosts, crowd] = [[host("a"), host("b")], new Crowd()];
  const { tableau, layout } = staged({ hosts, sessions: [on("a", 0), on("b", 0)] });
  crowd.direct(tableau, layout, false, new Set(["b"]));
  const [walking, placed] = crowd.walkers.values();
  assert.deepEqual([tileOf(walking), placed.route], [layout.plan.districts[1].entrance, []]);
});

test("a handoff is shelved and relayed on its own host, and no arc runs under a lost one's fog", () => {
  const sessions = ["local", "a"].map((name) => on(name, 0, { handoff_from: name === "a" ? "old@a" : null }));
  const handoffs = [{ session: "old@a", host: "a", worktree: "/room0", at: ago(0), clean: true }];
  const shown = (link) => staged({ hosts: [host("a", { link })], sessions, handoffs });
  const [live, lost] = ["connected", "lost"].map(shown);
  assert.deepEqual(
    [live.tableau.workshops.map(({ books }) => books), live.tableau.relays, lost.tableau.relays],
    [[0, 1], [{ room: "@a /room0", to: "session:0@a" }], []],
  );
});
