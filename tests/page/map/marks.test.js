import assert from "node:assert/strict";
import { test } from "node:test";

import { marksOf } from "../../../src/garrison/server/static/map/life/marks.js";
import { NOW, ago, alert, session, world } from "./worlds.js";

const worn = (fields) => Object.fromEntries([...marksOf(world(fields), NOW)].map(([key, { word }]) => [key, word]));

test("a denial shows for two minutes, and under no alert", () => {
  const denied = (id, seconds) => session(id, { denials: [{ guard: "leases", count: 1, last_at: ago(seconds) }] });
  const sessions = [denied("fresh", 119), denied("old", 120), denied("failed", 1)];
  assert.deepEqual(worn({ sessions, alerts: [alert("AgentFailed", ["failed"])] }), {
    "session:failed": "Failed",
    "session:fresh": "Denied",
  });
});

test("an easel wears the first open wave of its room", () => {
  const wave = (worktree, state) => ({ worktree, state, reported: 1, assignments: 3 });
  const waves = [wave("/a", "stopped"), wave("/a", "waiting"), wave("/b", "waiting"), wave("/c", "merged")];
  assert.deepEqual(worn({ waves }), { "easel:/a": "Wave stopped", "easel:/b": "Wave 1 of 3" });
});
