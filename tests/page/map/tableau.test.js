import assert from "node:assert/strict";
import { test } from "node:test";

import { burdenOf } from "../../../src/garrison/server/static/core/burdens.js";
import { isLooping } from "../../../src/garrison/server/static/map/life/tableau.js";
import { ago, alert, colony, session, staged } from "./worlds.js";

const placesIn = ({ tableau }) => Object.fromEntries(tableau.figures.map(({ name, place }) => [name, place]));
const child = (id, outfit, fields) => session(id, { parent_id: "lead", outfit, ...fields });

test("a pawn stands at the station of its tool", () => {
  const stations = {
    edit: "anvil",
    read: "bench",
    delegate: "bench",
    shell: "terminal",
    test: "terminal",
    plan: "easel",
  };
  const sessions = Object.keys(stations).map((tool) => session(tool, { tool }));
  const others = ["awaiting_input", "idle", "ended"].map((activity) => session(activity, { activity }));
  assert.deepEqual(placesIn(staged({ sessions: [...sessions, ...others] })), {
    ...stations,
    awaiting_input: "lectern",
    idle: "seat",
  });
});

test("a subagent stands at the station of its outfit, and goes when it is done", () => {
  const sessions = [session("lead"), ...["inquisitor", "engineer", "scout"].map((outfit) => child(outfit, outfit))];
  sessions.push(child("apprentice", "apprentice", { tool: "shell" }), child("done", "scout", { activity: "idle" }));
  assert.deepEqual(placesIn(staged({ sessions })), {
    ...{ lead: "bench", inquisitor: "easel", engineer: "bench", scout: "bookshelf", apprentice: "terminal" },
  });
});

test("each stage has its load and its pace", () => {
  const burdens = [
    ["nimble", 10],
    ["nimble", 40],
    ["loaded", 55],
    ["loaded", 75],
    ["handoff", 90],
    ["closeout", 105],
    ["rot", 120],
    ["unknown", null],
  ].map(([context_stage, context_tokens]) => burdenOf({ context_stage, context_tokens, context_goal: 100 }));
  assert.deepEqual(
    burdens.map(({ scrolls }) => scrolls),
    [1, 2, 3, 4, 6, 5, 8, 0],
  );
  assert.deepEqual(
    burdens.map(({ pace }) => pace),
    [1, 1, 0.8, 0.8, 0.6, 1.1, 0.3, 1],
  );
  assert.equal(burdens.at(-1).share, null);
});

test("rivals face each other at the contested anvil, even one from another room", () => {
  const sessions = [session("a", { tool: "shell" }), session("b", { worktree: "/elsewhere" })];
  const { tableau } = staged({ sessions, alerts: [alert("WorktreeContested", ["a", "b"], { severity: "critical" })] });
  assert.deepEqual(
    tableau.figures.map(({ room, place, spot }) => [room, place, spot.facing]),
    [
      ["/shop", "anvil", "east"],
      ["/shop", "anvil", "west"],
    ],
  );
  assert.deepEqual(
    tableau.workshops.map(({ vacant, contest }) => [vacant, contest?.word]),
    [
      [true, undefined],
      [false, "Contested"],
    ],
  );
});

test("a pawn wears only its worst badge", () => {
  const alerts = [alert("ContextRot", ["a"], { severity: "critical" }), alert("AgentFailed", ["a"])];
  const { tableau } = staged({ sessions: [session("a", { context_tokens: 262_000 })], alerts });
  assert.deepEqual(
    Object.entries(tableau.marks).map(([key, { word }]) => [key, word]),
    [["session:a", "Rot 262k"]],
  );
});

test("a question shows over rot, which keeps its red frame", () => {
  const alerts = [alert("ContextRot", ["a"], { severity: "critical" }), alert("AgentAwaitingInput", ["a"])];
  const { tableau } = staged({ sessions: [session("a")], alerts });
  assert.deepEqual([tableau.marks["session:a"].word, tableau.workshops[0].critical], ["Waiting 4m", true]);
});

test("a pawn keeps its spot when its neighbour leaves", () => {
  const before = staged({ sessions: [session("a"), session("b")] });
  const after = staged({ sessions: [session("c"), session("b")] }, { before });
  const spotOf = ({ tableau }, name) => tableau.figures.find((figure) => figure.name === name).spot;
  assert.deepEqual([spotOf(after, "b"), spotOf(after, "c")], [spotOf(before, "b"), spotOf(before, "a")]);
});

test("a full station counts the rest, and always has room for the selected and the alerted", () => {
  const sessions = [..."abcdef"].map((id) => session(id));
  const before = staged({ sessions });
  const after = staged({ sessions, alerts: [alert("HandoffDue", ["e"])] }, { selected: "session:f", before });
  assert.deepEqual(
    [before, after].map((each) => Object.keys(placesIn(each)).sort().join("")),
    ["abc", "aef"],
  );
  assert.equal(new Set(after.tableau.figures.map(({ slot }) => slot)).size, 3);
  assert.deepEqual(
    after.tableau.overflows.map(({ keys }) => keys.length),
    [3],
  );
});

test("a batch that starts takes the spot of one that has finished", () => {
  const batch = (id, state) => ({ id, name: id, worktree: "/shop", state, done: 1, total: 2 });
  const finished = ["a", "b", "c"].map((id) => batch(id, "finished"));
  const before = staged({ batches: finished });
  const after = staged({ batches: [...finished, batch("new", "running")] }, { before });
  assert.deepEqual([before.tableau.overflows.length, placesIn(after).new], [1, "floor"]);
});

test("a clean handoff is filed at the bookshelf, and relayed for a while to whoever picks it up", () => {
  const handoffs = (seconds, clean = true) => [{ session: "old", worktree: "/shop", at: ago(seconds), clean }];
  const sessions = (seconds) => [
    session("old", { activity: "ended" }),
    session("new", { handoff_from: "old", started_at: ago(seconds) }),
  ];
  const fresh = staged({ sessions: sessions(2), handoffs: handoffs(5) });
  assert.deepEqual(
    [placesIn(fresh).old, fresh.tableau.relays],
    ["bookshelf", [{ room: "/shop", to: "session:new" }]],
  );
  const later = staged({ sessions: sessions(700), handoffs: handoffs(705) });
  assert.deepEqual([placesIn(later).old, later.tableau.relays, later.tableau.workshops[0].books], [undefined, [], 1]);
  assert.equal(staged({ sessions: sessions(2), handoffs: handoffs(5, false) }).tableau.workshops[0].books, 0);
});

test("a full bay counts the rest, and always has room for one that is down", () => {
  const { tableau } = staged({ ...colony(1, 40), alerts: [alert("ConnectorDown", [], { subject: "c39" })] });
  const [{ machines, unhoused }] = tableau.wards;
  assert.deepEqual([machines.length, unhoused, machines.at(-1).key], [15, 25, "connector:c39"]);
});

test("nothing loops in an idle colony under a clear sky", () => {
  const loops = (fields, weather = "clear") => isLooping(staged({ sessions: [session("a", fields)], weather }).tableau);
  assert.deepEqual([loops({ activity: "idle" }), loops({}), loops({ activity: "idle" }, "snow")], [false, true, true]);
});
