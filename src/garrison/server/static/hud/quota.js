import { quotaReadings } from "../core/quota.js";
import { h } from "./dom.js";

/** @import { Quota, QuotaRow } from "../core/quota.js" */

/**
 * @param {Quota[]} quotas
 * @param {number} now
 */
export function quotaPanel(quotas, now) {
  const readings = quotaReadings(quotas, now).map(({ name, age, rows }) =>
    h(
      "li",
      {},
      h("p.source", {}, h("strong.cut", { title: name }, `${name} quota`), h("span.dim", {}, age)),
      ...rows.map(row),
    ),
  );
  return readings.length > 0 ? [h("ul.quotas.scroller", {}, ...readings)] : [];
}

/** @param {QuotaRow} row */
function row({ window, percent, level, use, reset }) {
  return h(
    "p.window",
    { "data-level": level },
    h("span", {}, window),
    h("span.spent", { vars: { share: `${Math.min(100, percent ?? 0)}%` }, "aria-hidden": true }),
    h("span.use", {}, use),
    h("span.dim", {}, reset),
  );
}
