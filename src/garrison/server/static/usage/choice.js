// What the viewer has chosen lives after the # of the address, so that reload, Back and plain links all work.

import { MEASURES } from "./core/figures.js";

/** @import { MeasureName } from "./core/figures.js" */
/**
 * @typedef {object} Choice
 * @property {string} by
 * @property {MeasureName} show
 * @property {string} since As the command takes it. Empty is no limit.
 * @property {string} until
 * @property {string} vendors With commas between them. Empty is all.
 * @property {string} session If there is one, it is shown in place of the overview.
 */

/** @type {Choice} */
const USUAL = { by: "day", show: "tokens", since: "30d", until: "", vendors: "", session: "" };

/** @returns {Choice} */
export function currentChoice() {
  const given = { ...USUAL, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  return { ...given, show: Object.hasOwn(MEASURES, given.show) ? given.show : USUAL.show };
}

/** @param {Partial<Choice>} changes */
export function addressWith(changes) {
  const choice = { ...currentChoice(), ...changes };
  const names = /** @type {(keyof Choice)[]} */ (Object.keys(USUAL));
  const unusual = names.filter((name) => choice[name] !== USUAL[name]);
  return `#${new URLSearchParams(unusual.map((name) => [name, choice[name]]))}`;
}

/** @param {Partial<Choice>} changes */
export function choose(changes) {
  location.hash = addressWith(changes);
}

/** @param {Choice} choice */
export function vendorsOf({ vendors }) {
  return vendors.split(",").filter(Boolean);
}
