import assert from "node:assert/strict";
import { test } from "node:test";

import { MEASURES, amount, costOf, percent, taxOf } from "../../src/garrison/server/static/usage/core/figures.js";
import { MOST_COLUMNS, contextPlot, dayPlot, scale } from "../../src/garrison/server/static/usage/core/plots.js";

const ALL = { since: null, until: null };
const row = (key, input, cost_usd = 1, known_cost_usd = cost_usd ?? 0) => {
  return { key, input, output: 0, cache_read: 0, cache_write: 0, cost_usd, known_cost_usd };
};
const turn = (context_tokens, goal_tokens = 1000, tax_usd = 0.5) => {
  const tax_tokens = Math.max(0, context_tokens - goal_tokens);
  return { at: "2026-03-01T09:00:00+01:00", context_tokens, goal_tokens, tax_tokens, tax_usd: tax_tokens && tax_usd };
};
const values = ({ columns }) => columns.map(({ parts }) => parts.map(({ value }) => value));
const read = ({ name, words }) => `${name}: ${words}`;

test("amounts change unit before they would round to a thousand", () => {
  assert.deepEqual([0, 999, 1000, 99_949, 99_950, 999_500].map(amount), ["0", "999", "1.0k", "99.9k", "100k", "1.0M"]);
});

test("neither an unknown nor a small figure is shown as nought", () => {
  const costs = [row("", 1, null), row("", 1, null, 1234.5), row("", 1, 0.001), row("", 1, 0)].map(costOf);
  assert.deepEqual(costs, ["unknown", "$1,234.50 + unknown", "<$0.01", "$0.00"]);
  assert.deepEqual([turn(10), turn(2000, 1000, null), turn(2000)].map(taxOf), ["none", "unknown", "$0.50"]);
  assert.deepEqual([percent(1, 1000), percent(1, 8)], ["<1%", "13%"]);
});

test("a scale has a few distinct round ticks, and reaches its peak", () => {
  const labels = (peak) => scale(peak, MEASURES.cost.tick).ticks.map(({ label }) => label);
  assert.deepEqual([labels(0.27), labels(0)], [["$0", "$0.1", "$0.2", "$0.3"], []]);
  for (let peak = 0.0001; peak < 1e12; peak *= 1.37) {
    const { top, ticks } = scale(peak, String);
    assert.ok(top >= peak && top < 2 * peak && ticks.length >= 3 && ticks.length <= 6, String(peak));
    assert.equal(new Set(labels(peak)).size, ticks.length);
  }
});

test("days are stacked by vendor, and the unused ones up to today keep their place", () => {
  const vendors = { claude: [row("2026-03-28", 5), row("2026-03-30", 7)], codex: [row("2026-03-30", 2)] };
  const plot = dayPlot(vendors, MEASURES.tokens, ALL, "2026-03-31");
  assert.deepEqual(values(plot), [[5], [], [7, 2], []]);
  assert.deepEqual(plot.columns.slice(1, 3).map(read), [
    "2026-03-29: No requests",
    "2026-03-30: 9 · Claude Code 7 · Codex 2",
  ]);
  const ends = (since, until, today) => dayPlot(vendors, MEASURES.tokens, { since, until }, today).ends;
  assert.deepEqual(ends("2026-03-01", "2026-04-02", "2026-05-01"), ["2026-03-01", "2026-04-02"]);
  assert.deepEqual(ends(null, "9999-12-31", "2026-03-29"), ["2026-03-28", "2026-03-30"]);
});

test("a long span is shown in whole weeks, and nothing is lost", () => {
  const day = (number) => new Date(Date.UTC(2025, 0, 1 + number)).toISOString().slice(0, 10);
  const vendors = { claude: Array.from({ length: 365 }, (_, number) => row(day(number), 1)) };
  const plot = dayPlot(vendors, MEASURES.tokens, ALL, "2025-12-31");
  assert.deepEqual(values(plot), [...Array(52).fill([7]), [1]]);
  assert.deepEqual([plot.columns[0].name, plot.columns[52].name], ["2025-01-01 to 2025-01-07", "2025-12-31"]);
  const ages = dayPlot(vendors, MEASURES.tokens, { since: "0002-01-01", until: null }, "2025-12-31");
  assert.deepEqual([ages.columns.length <= MOST_COLUMNS, values(ages).flat()], [true, [365]]);
});

test("a day with an unpriced call says so", () => {
  const vendors = { claude: [row("2026-03-01", 5, 2)], vibe: [row("2026-03-01", 5, null)] };
  const [column] = dayPlot(vendors, MEASURES.cost, ALL, "2026-03-01").columns;
  assert.equal(column.words, "$2.00 + unknown · Claude Code $2.00 · Mistral Vibe unknown");
  assert.equal(column.isPartial, true);
});

test("a request is split at its own goal, which stays under the top", () => {
  const plot = contextPlot([turn(400), turn(1500), turn(1500, 2000)]);
  assert.deepEqual(values(plot), [
    [400, 0],
    [1000, 500],
    [1500, 0],
  ]);
  assert.deepEqual([plot.columns.map(({ goal }) => goal), plot.top], [[1000, 1000, 2000], 2500]);
  const words = "Request 2: 2026-03-01 09:00 · context 1.5k · 500 beyond the goal of 1k · tax $0.50";
  assert.equal(read(plot.columns[1]), words);
});

test("of thousands of requests, a single peak and its unknown tax are kept", () => {
  const turns = Array.from({ length: 4000 }, (_, number) => (number === 1234 ? turn(9000, 1000, null) : turn(100)));
  const { columns } = contextPlot(turns);
  assert.deepEqual([columns.length, columns.at(-1).name], [MOST_COLUMNS, "Requests 3967 to 4000"]);
  assert.deepEqual(columns.filter(({ parts }) => parts[1].value).map(read), [
    "Requests 1234 to 1266: 2026-03-01 09:00 · context up to 9.0k · 8.0k beyond the goal of 1k · tax unknown",
  ]);
});
