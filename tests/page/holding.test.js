import assert from "node:assert/strict";
import { test } from "node:test";

import { alertRows } from "../../src/garrison/server/static/core/holding.js";

const row = (alert, over = false) => ({ alert, over });
const [urgent, old, gone, muted] = [{ id: "urgent" }, { id: "old" }, { id: "gone" }, { id: "muted", silence: "muted" }];
const world = { alerts: [urgent, old], silenced_alerts: [muted] };

test("with nothing held, the order is the server's", () => {
  assert.deepEqual(alertRows(world, []), [row(urgent), row(old)]);
});

test("held rows keep their places and tell what became of them", () => {
  const held = [row(gone), row({ id: "muted" }), row(old)];
  assert.deepEqual(alertRows(world, held), [row(gone, true), row(muted), row(old), row(urgent)]);
});
