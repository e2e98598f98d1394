import { vendorsOf } from "./choice.js";

/** @import { Quota } from "../core/quota.js" */
/** @import { Choice } from "./choice.js" */
/** @import { Days, Report, ScanState, SessionTax } from "./core/answers.js" */
/** @typedef {{report: Report, days: Days} | {tax: SessionTax}} Figures */

// Behind a dead tunnel, a request can stay open and say nothing for ever.
const PATIENCE_MS = 60_000;

export class Refusal extends Error {
  /**
   * @param {number | null} status Null if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Each of its functions throws a Refusal, or gives the answer.
 * @param {string | null} token
 */
export function usageApi(token) {
  /**
   * @param {string} path
   * @param {{method?: string, as?: "json" | "blob", signal?: AbortSignal}} options
   */
  async function ask(path, { method = "GET", as = "json", signal } = {}) {
    // What cannot go into a header would fail like a server that is down.
    if (!token || !/^[\w-]+$/.test(token)) throw new Refusal(401, "");
    try {
      const response = await fetch(path, {
        method,
        headers: { Authorization: `Bearer ${token}` },
        signal: AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(signal ? [signal] : [])]),
      });
      if (response.ok) return await response[as]();
      throw new Refusal(response.status, (await response.json()).error);
    } catch (error) {
      throw error instanceof Refusal ? error : new Refusal(null, "Garrison did not answer.");
    }
  }

  return {
    /**
     * @param {Choice} choice
     * @param {AbortSignal} signal
     * @returns {Promise<Figures>}
     */
    async figures(choice, signal) {
      if (choice.session) return { tax: await ask(routeOf(choice), { signal }) };
      const paths = [routeOf(choice), `api/usage/days?${filtersOf(choice)}`];
      const [report, days] = await Promise.all(paths.map((path) => ask(path, { signal })));
      return { report, days };
    },
    /** @type {(choice: Choice) => Promise<Blob>} */
    csv: (choice) => ask(`${routeOf(choice)}&format=csv`, { as: "blob" }),
    /** @type {(method: "GET" | "POST" | "DELETE") => Promise<ScanState>} */
    scan: (method) => ask("api/usage/scan", { method }),
    /** @type {() => Promise<{quotas: Quota[], now: string}>} */
    world: () => ask("api/state"),
  };
}

/**
 * Choices with the same route have the same figures.
 * @param {Choice} choice
 */
export function routeOf(choice) {
  if (choice.session) return `api/usage/session?${new URLSearchParams({ id: choice.session })}`;
  return `api/usage?${new URLSearchParams({ by: choice.by })}&${filtersOf(choice)}`;
}

/** @param {Choice} choice */
function filtersOf(choice) {
  const vendors = vendorsOf(choice).map((vendor) => ["vendor", vendor]);
  return new URLSearchParams([["since", choice.since], ["until", choice.until], ...vendors]);
}
