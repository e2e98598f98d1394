// Plan quotas (see garrison/world/quota.py) as rows, worded as in the terminal.

import { age, duration, placeNamer, vendorName } from "./words.js";

/**
 * @typedef {object} Quota
 * @property {string} vendor
 * @property {string | null} limit
 * @property {number | null} window_minutes
 * @property {number | null} used_percent Null once the window has reset.
 * @property {string | null} resets_at
 * @property {string} read_at
 * @property {string | null} home
 */
/** @typedef {"fine" | "high" | "critical" | "unknown"} Level */
/** @typedef {{window: string, percent: number | null, level: Level, use: string, reset: string}} QuotaRow */
/** @typedef {{name: string, age: string, rows: QuotaRow[]}} QuotaReading */

const HIGH_PERCENT = 70;
const CRITICAL_PERCENT = 90;
const DAY_MS = 86_400_000;

/**
 * The windows that one vendor reported together, under one name and age.
 * @param {Quota[]} quotas
 * @param {number} now
 */
export function quotaReadings(quotas, now) {
  const homeName = placeNamer(quotas.flatMap(({ home }) => home ?? []));
  /** @type {Map<string, QuotaReading>} */
  const readings = new Map();
  for (const quota of quotas) {
    const { vendor, home, limit, read_at } = quota;
    const name = [vendorName(vendor), home && `(${homeName(home)})`, limit].filter(Boolean).join(" ");
    const key = `${name} ${read_at}`;
    const reading = readings.get(key) ?? { name, age: `as of ${age(read_at, now)} ago`, rows: [] };
    reading.rows.push(rowOf(quota, now));
    readings.set(key, reading);
  }
  return [...readings.values()];
}

/**
 * @param {Quota} quota
 * @param {number} now
 * @returns {QuotaRow}
 */
function rowOf({ window_minutes, used_percent: percent, resets_at }, now) {
  const window = lengthOf(window_minutes);
  const left = resets_at === null ? null : Date.parse(resets_at) - now;
  // The page's clock runs on while it hears nothing from the server.
  if (percent === null || (left !== null && left <= 0)) {
    const reset = left === null ? "has reset" : `reset ${duration(-left)} ago`;
    return { window, percent: null, level: "unknown", use: "unknown", reset };
  }
  const level = percent >= CRITICAL_PERCENT ? "critical" : percent >= HIGH_PERCENT ? "high" : "fine";
  const reset = left === null ? "reset unknown" : `resets in ${wait(left)}`;
  return { window, percent, level, use: `${Math.floor(percent)}% used`, reset };
}

/** @param {number | null} minutes */
function lengthOf(minutes) {
  if (minutes === null) return "";
  const hours = Math.round(minutes / 60);
  // A vendor may say 299 or 10079.
  if (!hours || Math.abs(minutes - hours * 60) > 1) return `${minutes}m`;
  return hours % 24 ? `${hours}h` : `${hours / 24}d`;
}

/** @param {number} ms */
function wait(ms) {
  const hours = String(Math.floor((ms % DAY_MS) / 3_600_000)).padStart(2, "0");
  return ms < DAY_MS ? duration(ms) : `${duration(ms)}${hours}h`;
}
