import assert from "node:assert/strict";
import { test } from "node:test";

import { takeCensus } from "../../src/garrison/server/static/core/census.js";
import { batchProgress, roomStanding } from "../../src/garrison/server/static/core/standing.js";
import { alert, world as worldOf } from "./map/worlds.js";

const session = (id, worktree, activity, tool = null) => ({ id, name: id.toUpperCase(), worktree, activity, tool });
const waiting = alert("AgentAwaitingInput", ["b"], { worktree: "/a/shop" });
const down = { kind: "ConnectorDown", severity: "critical", sessions: ["a"], worktree: null, subject: "github" };
const world = worldOf({
  sessions: [
    session("a", "/a/shop", "working", "test"),
    session("b", "/a/shop", "awaiting_input"),
    session("c", null, "idle"),
  ],
  alerts: [down, waiting],
  leases: [{ session: "gone", worktree: "/docs" }],
});
const census = takeCensus(world);

test("it knows who stands where", () => {
  assert.deepEqual(census.standingAt("/a/shop", "terminal"), [world.sessions[0]]);
  assert.deepEqual(census.standingAt("/elsewhere", "terminal"), []);
});

test("a worktree without a room is not taken for one that has one", () => {
  assert.deepEqual(["/a/shop", "/b/shop", ""].map(census.place), ["shop", "b/shop", "Unknown worktree"]);
});

test("a connector's trouble is neither its session's nor that session's room's", () => {
  assert.deepEqual([census.troublesOf("a"), census.troublesOf("b")], [[], [waiting]]);
  assert.deepEqual(census.alertsIn("/a/shop"), [waiting]);
});

test("a room counts those in it", () => {
  const words = ["/a/shop", "/docs", ""].map((worktree) => roomStanding(worktree, census).words);
  assert.deepEqual(words, ["1 waiting, 1 working", "Vacant", "1 idle"]);
});

test("a batch of unknown size has no share", () => {
  assert.deepEqual(batchProgress({ done: 1, total: null }), { share: null, words: "1 item of an unknown total" });
  assert.deepEqual(batchProgress({ done: 0, total: 0 }), { share: 1, words: "0 of 0 items" });
});
