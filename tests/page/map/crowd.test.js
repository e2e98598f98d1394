import assert from "node:assert/strict";
import { test } from "node:test";

import { isWalkable, tileOf } from "../../../src/garrison/server/static/map/land/grid.js";
import { Crowd } from "../../../src/garrison/server/static/map/life/crowd.js";
import { alert, colony, session, staged } from "./worlds.js";

const FRAME_MS = 10;

function theatre() {
  const crowd = new Crowd();
  let before;
  return {
    crowd,
    show(sessions, jump = false, alerts = []) {
      before = staged({ sessions, alerts }, { before });
      crowd.direct(before.tableau, before.layout, jump);
      return before;
    },
    /** How long it takes until all stand still. Nobody may touch a wall or a station on the way. */
    settle() {
      let elapsed = 0;
      for (; crowd.isWalking; elapsed += FRAME_MS) {
        crowd.advance(FRAME_MS);
        for (const { x, y } of [...crowd.walkers.values()].map(tileOf)) assert.ok(isWalkable(before.layout.land, x, y));
      }
      return elapsed;
    },
  };
}

function walkTime(context_stage) {
  const { show, settle } = theatre();
  show([session("a", { context_stage })], true);
  show([session("a", { context_stage, activity: "awaiting_input" })]);
  return settle();
}

test("a burden slows the walk", () => {
  const paces = ["loaded", "handoff", "closeout", "rot"].map((stage) =>
    (walkTime("nimble") / walkTime(stage)).toFixed(1),
  );
  assert.deepEqual(paces, ["0.8", "0.6", "1.1", "0.3"]);
});

test("a newcomer walks from the gate to the farthest room within two seconds, and leaves the same way", () => {
  const { crowd, show, settle } = theatre();
  const { sessions } = colony(20);
  const { layout } = show(sessions, true);
  const { tableau } = show([...sessions, session("new", { worktree: "/room4" })]);
  const walker = crowd.walkers.get("session:new");
  assert.deepEqual(tileOf(walker), layout.plan.districts[0].entrance);
  assert.ok(Math.abs(settle() - 2000) <= 2 * FRAME_MS);
  const { x, y, facing } = walker;
  assert.deepEqual({ x, y, facing }, tableau.figures.find(({ name }) => name === "new").spot);

  show(sessions);
  assert.ok(walker.leaving && settle() > 0);
  assert.equal(crowd.walkers.has("session:new"), false);
});

test("from any station to any other, a pawn goes round the furniture", () => {
  const moods = [
    ...["read", "edit", "shell", "plan"].map((tool) => ({ tool })),
    { activity: "idle" },
    { activity: "awaiting_input" },
  ];
  const { show, settle } = theatre();
  for (const from of moods) {
    for (const to of moods.filter((mood) => mood !== from)) {
      show(
        [..."abc"].map((id) => session(id, from)),
        true,
      );
      show([..."abc"].map((id) => session(id, to)));
      assert.ok(settle() > 0);
    }
  }
});

test("with reduced motion nobody walks, and the same World starts no walk", () => {
  const { crowd, show } = theatre();
  show([session("a")], true);
  show([session("a")]);
  assert.equal(crowd.isWalking, false);
  show([session("b", { tool: "edit" })], true);
  assert.deepEqual([crowd.isWalking, [...crowd.walkers.keys()]], [false, ["session:b"]]);
});

test("a subagent sets out from its parent", () => {
  const { crowd, show } = theatre();
  show([session("lead")], true);
  show([session("lead"), session("owl", { parent_id: "lead", outfit: "scout" })]);
  const [lead, owl] = crowd.walkers.values();
  assert.deepEqual([owl.x, owl.y, crowd.isWalking], [lead.x, lead.y, true]);
});

test("a pawn whose room has gone does not walk over the grass", () => {
  const { crowd, show, settle } = theatre();
  show(colony(2).sessions, true);
  show(colony(1).sessions);
  assert.deepEqual([settle(), [...crowd.walkers.keys()]], [0, ["session:s0"]]);
});

test("a pawn that is only counted neither leaves by the gate nor comes back through it", () => {
  const { crowd, show } = theatre();
  const readers = [..."abc"].map((id) => session(id));
  show([...readers, session("d", { tool: "shell" })], true);
  show([...readers, session("d")]);
  assert.deepEqual([crowd.isWalking, crowd.walkers.has("session:d")], [false, false]);
  show([...readers, session("d", { tool: "shell" })]);
  assert.deepEqual([crowd.isWalking, crowd.walkers.has("session:d")], [false, true]);
});

test("a newcomer in trouble is in its room at once", () => {
  const { crowd, show } = theatre();
  show([session("a")], true);
  show([session("a"), session("b")], false, [alert("ContextRot", ["b"])]);
  assert.deepEqual([crowd.isWalking, crowd.walkers.size], [false, 2]);
});
