import assert from "node:assert/strict";
import { test } from "node:test";

import { lineup } from "../../src/garrison/server/static/core/lineup.js";

const session = (id, parent_id = null, activity = "working") => ({ id, parent_id, activity });
const crowd = [session("root"), ...["a", "b", "c"].map((id) => session(id, "root", "idle")), session("busy", "root")];

function outline(sessions, { unfolded = [], pinned = [] } = {}) {
  return lineup(sessions, new Set(unfolded), new Set(pinned)).map(({ members, foldable }) => [
    members.map(({ session, depth }) => ">".repeat(depth) + session.id).join(" "),
    foldable,
  ]);
}

test("subagents are indented, and one without its parent stands alone", () => {
  const sessions = [session("root"), session("a", "root"), session("b", "a", "idle"), session("stray", "gone")];
  assert.deepEqual(outline(sessions), [
    ["root >a >>b", 0],
    ["stray", 0],
  ]);
});

test("many finished subagents fold away", () => {
  assert.deepEqual(outline(crowd), [["root >busy", 3]]);
});

test("they come back when asked for, or when pinned", () => {
  assert.deepEqual(outline(crowd, { unfolded: ["root"] }), [["root >a >b >c >busy", 3]]);
  assert.deepEqual(outline(crowd, { pinned: ["b"] }), [["root >b >busy", 3]]);
});
