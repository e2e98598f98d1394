import assert from "node:assert/strict";
import { test } from "node:test";

import { unpatcher } from "../../src/garrison/server/static/link/patches.js";

test("a number stands for the item that the World before had in that place", () => {
  const [a, b, c] = ["a", "b", "c"].map((id) => ({ id, ports: [0] }));
  const unpatch = unpatcher();
  assert.deepEqual(unpatch({ streak: 0, sessions: [a, b], alerts: [c] }), { streak: 0, sessions: [a, b], alerts: [c] });
  assert.deepEqual(unpatch({ streak: 1, sessions: [1, c, 0], alerts: [0] }), {
    streak: 1,
    sessions: [b, c, a],
    alerts: [c],
  });
  assert.deepEqual(unpatch({ streak: 1, sessions: [2, 1], alerts: [] }), { streak: 1, sessions: [a, c], alerts: [] });
});
