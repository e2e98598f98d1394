// What the two charts show, as columns of stacked parts. However long the history, there are few columns.

import { groupBy } from "../../core/groups.js";
import { dotted, vendorName } from "../../core/words.js";
import { amount, minuteOf, roundAmount, taxOf } from "./figures.js";

/** @import { Row, Turn } from "./answers.js" */
/** @import { Measure } from "./figures.js" */
/**
 * @typedef {object} Column
 * @property {{series: string, value: number}[]} parts From the bottom up.
 * @property {string} name
 * @property {string} words
 * @property {boolean} [isPartial] Whether something of unknown size belongs on top.
 * @property {number} [goal]
 */
/**
 * @typedef {object} Plot
 * @property {Column[]} columns
 * @property {number} top
 * @property {{value: number, label: string}[]} ticks
 * @property {[string, string]} ends What the left and the right edge stand for.
 */

export const MOST_COLUMNS = 120;
const MOST_STEPS = 5;
const DAY_MS = 86_400_000;
const WEEK_DAYS = 7;

/**
 * Round ticks, the last of which is at or above `peak`. With nothing to measure there are none.
 * @param {number} peak
 * @param {(value: number) => string} label
 */
export function scale(peak, label) {
  if (peak <= 0) return { top: 1, ticks: [] };
  const power = 10 ** Math.floor(Math.log10(peak / MOST_STEPS));
  const step = power * ([1, 2, 5].find((factor) => peak <= MOST_STEPS * factor * power) ?? 10);
  const values = Array.from({ length: Math.ceil(peak / step) + 1 }, (_, count) => count * step);
  return { top: values[values.length - 1], ticks: values.map((value) => ({ value, label: label(value) })) };
}

/**
 * A column for each day, used or not; if those are too many, for as many whole weeks as it takes.
 * @param {Record<string, Row[]>} vendors Each with its days in order.
 * @param {Measure} measure
 * @param {{since: string | null, until: string | null}} asked
 * @param {string} today
 * @returns {Plot & {daysEach: number}}
 */
export function dayPlot(vendors, measure, { since, until }, today) {
  const used = Object.values(vendors).flatMap((rows) => [rows[0].key, rows[rows.length - 1].key].map(dayNumber));
  const first = since ? dayNumber(since) : Math.min(...used);
  const last = Math.min(until ? dayNumber(until) : Infinity, Math.max(dayNumber(today), ...used));
  const days = last - first + 1;
  const daysEach = days <= MOST_COLUMNS ? 1 : WEEK_DAYS * Math.ceil(days / MOST_COLUMNS / WEEK_DAYS);
  const stacks = Object.entries(vendors).map(([series, rows]) => ({
    series,
    rowsAt: groupBy(rows, (row) => Math.floor((dayNumber(row.key) - first) / daysEach)),
  }));
  const columns = Array.from({ length: Math.ceil(days / daysEach) }, (_, place) => {
    const parts = stacks.flatMap(({ series, rowsAt }) => {
      const rows = rowsAt.get(place);
      return rows ? { series, value: sum(rows.map(measure.of)), isPartial: rows.some(measure.isPartial) } : [];
    });
    const isPartial = parts.some((part) => part.isPartial);
    const shares = parts.map((part) => `${vendorName(part.series)} ${measure.words(part.value, part.isPartial)}`);
    const start = first + place * daysEach;
    return {
      parts: parts.map(({ series, value }) => ({ series, value })),
      name: span(dayName(start), dayName(Math.min(last, start + daysEach - 1))),
      words: parts.length ? dotted(measure.words(heightOf(parts), isPartial), ...shares) : "No requests",
      isPartial,
    };
  });
  const peak = Math.max(...columns.map(({ parts }) => heightOf(parts)));
  return { columns, ...scale(peak, measure.tick), ends: [dayName(first), dayName(last)], daysEach };
}

/**
 * A column for each request. If those are too many, it shows the largest of its neighbours, so that no peak is lost.
 * @param {Turn[]} turns At least one, and each with a context.
 * @returns {Plot}
 */
export function contextPlot(turns) {
  const count = Math.min(turns.length, MOST_COLUMNS);
  const columns = Array.from({ length: count }, (_, place) => {
    const [from, to] = [place, place + 1].map((edge) => Math.floor((edge * turns.length) / count));
    const group = turns.slice(from, to);
    const largest = group.reduce((a, b) => (Number(b.context_tokens) > Number(a.context_tokens) ? b : a));
    const { at, goal_tokens: goal, tax_tokens: taxed } = largest;
    const context = Number(largest.context_tokens);
    const tax = {
      tax_tokens: sum(group.map((turn) => turn.tax_tokens)),
      tax_usd: group.some((turn) => turn.tax_usd === null) ? null : sum(group.map((turn) => Number(turn.tax_usd))),
    };
    return {
      parts: [
        { series: "within", value: context - taxed },
        { series: "taxed", value: taxed },
      ],
      name: `Request${group.length > 1 ? "s" : ""} ${span(String(from + 1), String(to))}`,
      words: dotted(
        minuteOf(at),
        `context ${group.length > 1 ? "up to " : ""}${amount(context)}`,
        `${taxed ? `${amount(taxed)} beyond` : "within"} the goal of ${roundAmount(goal)}`,
        tax.tax_tokens > 0 && `tax ${taxOf(tax)}`,
      ),
      goal,
    };
  });
  // The goal's line needs room above it, or it would pass for the frame.
  const peak = Math.max(...columns.map(({ parts, goal }) => Math.max(heightOf(parts), goal + 1)));
  return { columns, ...scale(peak, roundAmount), ends: [minuteOf(turns[0].at), minuteOf(turns[turns.length - 1].at)] };
}

/**
 * The place of the tallest column; of several, the last.
 * @param {Plot} plot
 */
export function tallest({ columns }) {
  const heights = columns.map(({ parts }) => heightOf(parts));
  return heights.lastIndexOf(Math.max(...heights));
}

/** @param {{value: number}[]} parts */
function heightOf(parts) {
  return sum(parts.map(({ value }) => value));
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((a, b) => a + b, 0);
}

/**
 * @param {string} from
 * @param {string} to
 */
function span(from, to) {
  return from === to ? from : `${from} to ${to}`;
}

/**
 * Days are counted as if in UTC, where all are equally long.
 * @param {string} day
 */
function dayNumber(day) {
  return Date.parse(day) / DAY_MS;
}

/** @param {number} number */
function dayName(number) {
  return new Date(number * DAY_MS).toISOString().slice(0, 10);
}
