import assert from "node:assert/strict";
import { test } from "node:test";

import { fogOver, serverNow, tabTitle } from "../../src/garrison/server/static/core/freshness.js";

const world = { now: "2026-03-01T09:01:00Z", read_at: "2026-03-01T09:00:20Z", weather: "clear", headline: "1 idle" };
const frame = { world, receivedAt: 5000 };
const said = (fog) => fog && `${fog.word}: ${fog.age}`;

test("ages go by the server's clock", () => {
  assert.equal(serverNow(frame, 7000), Date.parse("2026-03-01T09:01:02Z"));
});

test("an open stream that falls silent turns to fog", () => {
  assert.equal(fogOver("open", frame, 13_000), null);
  assert.equal(said(fogOver("open", frame, 14_000)), "Disconnected: Last update 9s ago");
});

test("after a sleep the picture is fog, and as old as the sleep, until the next frame", () => {
  const woken = 5000 + 5 * 60_000;
  assert.equal(said(fogOver("open", frame, woken)), "Disconnected: Last update 5m ago");
  assert.equal(fogOver("open", { world, receivedAt: woken }, woken), null);
});

test("a clock that is set back makes no age negative", () => {
  assert.equal(serverNow(frame, -3_600_000), Date.parse(world.now));
  assert.equal(said(fogOver("dropped", frame, -3_600_000)), "Disconnected: Last update 0s ago");
});

test("a dropped stream is fog at once, with or without a picture", () => {
  assert.equal(said(fogOver("dropped", frame, 5000)), "Disconnected: Last update 0s ago");
  assert.equal(said(fogOver("dropped", null, 5000)), "Disconnected: No update yet");
});

test("the server's own fog is as old as its reading", () => {
  const foggy = { ...frame, world: { ...world, weather: "fog" } };
  assert.equal(said(fogOver("open", foggy, 5000)), "Stale: Last update 40s ago");
});

test("the tab never repeats an old count", () => {
  assert.equal(tabTitle("open", world, null), "1 idle · Garrison");
  assert.equal(tabTitle("dropped", world, fogOver("dropped", frame, 5000)), "Disconnected · Garrison");
});

test("a demo says so in the tab, after the count", () => {
  assert.equal(tabTitle("open", { ...world, demo: true }, null), "1 idle · Demo · Garrison");
});
