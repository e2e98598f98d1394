// Tokens and dollars, worded as in the terminal. An unknown price is never $0.

/** @import { Row } from "./answers.js" */
/** @typedef {"tokens" | "cost" | "tax"} MeasureName */
/**
 * @typedef {object} Measure
 * @property {string} title
 * @property {(row: Row) => number} of As far as it is known.
 * @property {(row: Row) => boolean} isPartial
 * @property {(value: number, isPartial: boolean) => string} words
 * @property {(value: number) => string} tick
 */

// Making one is slow, and a long table needs thousands.
const CENTS = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const PLAIN = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @type {Record<MeasureName, Measure>} */
export const MEASURES = {
  tokens: { title: "Tokens", of: tokensOf, isPartial: () => false, words: amount, tick: roundAmount },
  cost: {
    title: "Cost",
    of: (row) => row.known_cost_usd,
    isPartial: (row) => row.cost_usd === null,
    words: price,
    tick: (usd) => `$${PLAIN.format(usd)}`,
  },
  tax: { title: "Taxed tokens", of: (row) => row.tax_tokens, isPartial: () => false, words: amount, tick: roundAmount },
};

/** @param {Row} row */
export function tokensOf(row) {
  return row.input + row.output + row.cache_read + row.cache_write;
}

/** @param {number} count */
export function amount(count) {
  for (const unit of ["", "k", "M", "G"]) {
    if (count < 999.5) return count.toFixed(unit && count < 99.95 ? 1 : 0) + unit;
    count /= 1000;
  }
  return `${count.toFixed(1)}T`;
}

/** @param {number} count */
export function roundAmount(count) {
  return amount(count).replace(".0", "");
}

/** @param {number} usd */
export function dollars(usd) {
  return usd > 0 && usd < 0.005 ? "<$0.01" : `$${CENTS.format(usd)}`;
}

/** @param {Row} row */
export function costOf(row) {
  return price(row.known_cost_usd, row.cost_usd === null);
}

/** @param {{tax_tokens: number, tax_usd: number | null}} taxed */
export function taxOf({ tax_tokens, tax_usd }) {
  if (tax_tokens === 0) return "none";
  return tax_usd === null ? "unknown" : dollars(tax_usd);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return part > 0 && part / whole < 0.005 ? "<1%" : `${Math.round((100 * part) / whole)}%`;
}

/**
 * By the server's clock, like the days.
 * @param {string} time
 */
export function minuteOf(time) {
  return time.slice(0, 16).replace("T", " ");
}

/**
 * @param {number} knownUsd
 * @param {boolean} isPartial
 */
function price(knownUsd, isPartial) {
  if (!isPartial) return dollars(knownUsd);
  return knownUsd ? `${dollars(knownUsd)} + unknown` : "unknown";
}
