import assert from "node:assert/strict";
import { test } from "node:test";

import { loadRows } from "../../src/garrison/server/static/core/load.js";

const GB = 2 ** 30;
const chip = (fields) => ({ name: null, percent: null, temperature_c: null, history: [], ...fields });
const pool = (used_bytes, total_bytes) => ({ used_bytes, total_bytes, history: [] });
const lines = (load) => loadRows(load).map(({ label, detail, value }) => `${label} | ${detail} | ${value}`);

test("each chip and each pool has a row", () => {
  const gpu = chip({ name: "Radeon", percent: 0, temperature_c: 40, vram: pool(GB, 4 * GB), gtt: pool(0, 8 * GB) });
  const cpu = chip({ cores: 8, percent: 12.6, temperature_c: 55.4 });
  assert.deepEqual(lines({ cpu, ram: pool(8 * GB, 32 * GB), ram_geometry: "2x16G", gpus: [gpu] }), [
    "CPU | 55°C · 8 cores | 13%",
    "RAM | 8.0/32.0G · 2x16G | 25%",
    "GPU | 40°C · Radeon | 0%",
    "VRAM | 1.0/4.0G | 25%",
    "GTT | 0.0/8.0G | 0%",
  ]);
});

test("what is not known is never shown as nought", () => {
  assert.deepEqual(lines({ cpu: chip({ cores: null }), ram: pool(null, 2 * GB), ram_geometry: null, gpus: [chip()] }), [
    "CPU | ?°C | unknown",
    "RAM | ?/2.0G | unknown",
    "GPU | ?°C | unknown",
  ]);
});

test("a container's limits, a sleeping card and an estimate say what they are", () => {
  const gpus = [
    chip({ name: "RTX", asleep: true, vram: pool(null, null) }),
    chip({ percent: 25, percent_estimated: true }),
  ];
  const cpu = chip({ cores: 8, limit_cores: 0.5, percent: 90 });
  assert.deepEqual(lines({ cpu, ram: pool(GB, 2 * GB), ram_limited: true, ram_geometry: "2x16G", gpus }), [
    "CPU | ?°C · 8 cores · limit 0.5 | 90%",
    "RAM | 1.0/2.0G · container limit | 50%",
    "GPU | RTX | asleep",
    "GPU | ?°C | ~25%",
  ]);
});
