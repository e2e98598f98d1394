import assert from "node:assert/strict";
import { test } from "node:test";

import { quotaReadings } from "../../src/garrison/server/static/core/quota.js";

const NOW = Date.parse("2026-03-01T12:00:00Z");
const at = (minutes) => new Date(NOW + minutes * 60_000).toISOString();
const usual = { vendor: "codex", limit: null, home: null, window_minutes: 300, resets_at: at(130), read_at: at(-3) };
const lines = (...quotas) =>
  quotaReadings(
    quotas.map((fields) => ({ ...usual, used_percent: 12.5, ...fields })),
    NOW,
  ).flatMap(({ name, age, rows }) => [`${name}, ${age}`, ...rows.map((row) => Object.values(row).join("|"))]);

test("windows that were read together share a name and an age", () => {
  const week = { window_minutes: 10_079, used_percent: 99.9, resets_at: at(4500) };
  const other = { limit: "other", home: "/a/work", window_minutes: 90, used_percent: 70, resets_at: null };
  assert.deepEqual(lines({}, week, other), [
    "Codex, as of 3m ago",
    "5h|12.5|fine|12% used|resets in 2h10m",
    "7d|99.9|critical|99% used|resets in 3d03h",
    "Codex (work) other, as of 3m ago",
    "90m|70|high|70% used|reset unknown",
  ]);
});

test("a window that has reset has no figure, even before the server says so", () => {
  assert.deepEqual(lines({ resets_at: at(-1) }, { used_percent: null, resets_at: null, read_at: at(-400) }), [
    "Codex, as of 3m ago",
    "5h||unknown|unknown|reset 1m ago",
    "Codex, as of 6h40m ago",
    "5h||unknown|unknown|has reset",
  ]);
});
