// The machine's load (see garrison/world/load.py) as rows. What is not known says so.

import { counted, dotted } from "./words.js";

/** @typedef {(number | null)[]} History Percentages, oldest first. */
/** @typedef {{used_bytes: number | null, total_bytes: number | null, history: History}} Pool */
/** @typedef {{name: string | null, percent: number | null, temperature_c: number | null, history: History}} Chip */

/** @typedef {{asleep: boolean, resting: boolean, percent_estimated: boolean}} Caveats */
/** @typedef {Chip & Caveats & {vram: Pool | null, gtt: Pool | null}} Gpu */

/**
 * @typedef {object} Load
 * @property {Chip & {cores: number | null, limit_cores: number | null}} cpu
 * @property {Pool} ram
 * @property {string | null} ram_geometry
 * @property {boolean} ram_limited
 * @property {Gpu[]} gpus
 */
/** @typedef {{label: string, detail: string, title: string | null, value: string, history: History}} LoadRow */

export const SAMPLES = 10;
const UNKNOWN = "unknown";

/**
 * @param {Load} load
 * @returns {LoadRow[]}
 */
export function loadRows({ cpu, ram, ram_geometry, ram_limited, gpus }) {
  const cores = dotted(
    cpu.cores !== null && counted(cpu.cores, "core"),
    cpu.limit_cores ? `limit ${cpu.limit_cores}` : null,
  );
  return [
    chipRow("CPU", cpu, cores),
    poolRow("RAM", ram, ram_limited ? "container limit" : ram_geometry),
    ...gpus.flatMap(gpuRows),
  ];
}

/** @param {Gpu} gpu */
function gpuRows(gpu) {
  const row = chipRow("GPU", gpu, gpu.name);
  // Asking it for figures would wake it.
  if (gpu.asleep || gpu.resting) return [{ ...row, detail: gpu.name ?? "", value: gpu.asleep ? "asleep" : "resting" }];
  return [
    gpu.percent_estimated && gpu.percent !== null ? { ...row, value: `~${row.value}` } : row,
    ...(gpu.vram ? [poolRow("VRAM", gpu.vram, null)] : []),
    ...(gpu.gtt ? [poolRow("GTT", gpu.gtt, null)] : []),
  ];
}

/**
 * @param {string} label
 * @param {Chip} chip
 * @param {string | null} what
 * @returns {LoadRow}
 */
function chipRow(label, { name, percent, temperature_c: heat, history }, what) {
  const detail = dotted(heat === null ? "?°C" : `${Math.round(heat)}°C`, what);
  return { label, detail, title: name, value: percent === null ? UNKNOWN : `${Math.round(percent)}%`, history };
}

/**
 * @param {string} label
 * @param {Pool} pool
 * @param {string | null} geometry
 * @returns {LoadRow}
 */
function poolRow(label, { used_bytes: used, total_bytes: total, history }, geometry) {
  const amounts = [used, total].map((count) => (count === null ? "?" : (count / 2 ** 30).toFixed(1)));
  const value = used === null || !total ? UNKNOWN : `${Math.round((100 * used) / total)}%`;
  return { label, detail: dotted(`${amounts.join("/")}G`, geometry), title: null, value, history };
}
