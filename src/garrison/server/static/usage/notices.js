// How far the figures can be trusted: the scan's progress, what it could not read, and what went wrong.

import { SHAPES } from "../art/shapes.js";
import { bytes, counted } from "../core/words.js";
import { h } from "../hud/dom.js";
import { picture } from "../hud/marks.js";

/** @import { Refusal } from "./api.js" */
/** @import { ScanState } from "./core/answers.js" */

// A refresh that has less to read is over before anyone could follow it.
const WORTH_SHOWING_BYTES = 20_000_000;
const PROBLEMS_NAMED = 5;

/**
 * @param {ScanState | null} scan
 * @param {Date | null} readAt
 * @param {boolean} isStale
 */
export function bar(scan, readAt, isStale) {
  const tone = { tone: `var(--${isStale ? "warning" : "fine"})` };
  const freshness = readAt && h("span.freshness", { vars: tone }, `As of ${readAt.toLocaleTimeString("en-GB")}`);
  return [
    h("h1.brand", {}, picture(SHAPES.keep, "paperShade"), h("span", {}, "Garrison")),
    scan?.demo && h("p.demo", {}, "Demo"),
    h("p.headline", {}, h("strong", {}, "Usage"), scan?.demo && ": made up, as are its prices"),
    h("div.readings", {}, freshness),
    // Where storage is blocked, the token is still in the address.
    h("nav.views", {}, h("a.plate", { href: `./${location.search}` }, "Map")),
  ];
}

/**
 * @param {ScanState | null} scan
 * @param {Refusal | null} refusal
 */
export function troubles(scan, refusal) {
  const { failure = null, problems = [], bad_lines: damaged = 0 } = scan ?? {};
  const more = problems.length - PROBLEMS_NAMED;
  const isSilent = refusal?.status === null;
  return [
    refusal && trouble(refusal.message, isSilent ? " What is shown may be old." : ""),
    failure && failure !== refusal?.message && trouble("The scan failed, so the figures may be old. ", failure),
    ...problems.slice(0, PROBLEMS_NAMED).map((problem) => trouble("Missing from the figures: ", problem)),
    more > 0 && h("p.dim", {}, `And ${more} more, which `, h("code", {}, "garrison usage --json"), " lists."),
    damaged > 0 && h("p.dim", {}, `Not counted, since damaged: ${counted(damaged, "line")} of the transcripts.`),
  ];
}

/**
 * @param {ScanState | null} scan
 * @param {boolean} isStopped
 * @param {{stopScan: () => void, resumeScan: () => void}} act
 */
export function scanProgress(scan, isStopped, act) {
  if (isStopped) {
    const kept = h("p", {}, h("strong", {}, "Stopped. "), "What was read is kept, and counts once the scan is done.");
    return [kept, h("button.plate", { key: "switch", onclick: act.resumeScan }, "Go on")];
  }
  if (!scan?.running || (scan.finished_at && Number(scan.total_bytes) < WORTH_SHOWING_BYTES)) return [];
  const { done_bytes: done, total_bytes: total } = scan;
  const percent = total ? Math.floor((100 * done) / total) : null;
  const title = "Reading transcripts";
  return [
    h("p", {}, h("strong", {}, title), total ? `: ${percent}% of ${bytes(total)}` : "…"),
    h("button.plate", { key: "switch", onclick: act.stopScan }, "Stop"),
    h(
      "div.progress",
      { role: "progressbar", "aria-label": title, "aria-valuenow": percent },
      percent === null
        ? h("span.gauge.hatched")
        : h("span.gauge", {}, h("span.fill", { vars: { share: `${percent}%` } })),
    ),
  ];
}

/**
 * @param {string} lead
 * @param {string} rest
 */
function trouble(lead, rest) {
  return h("p.trouble", {}, h("strong", {}, lead), rest);
}
