// Holds the usage page's state, draws all of it again on each change, and keeps it fresh while it can be seen.

import { PALETTE } from "../art/palette.js";
import { h, patch } from "../hud/dom.js";
import { keepingFocus } from "../hud/input.js";
import { locked } from "../hud/notices.js";
import { quotaPanel } from "../hud/quota.js";
import { takeToken } from "../link/token.js";
import { Refusal, routeOf, usageApi } from "./api.js";
import { followCursor } from "./chart.js";
import { addressWith, currentChoice } from "./choice.js";
import { controls, followDayFields } from "./controls.js";
import { bar, scanProgress, troubles } from "./notices.js";
import { nothingFound, overview } from "./overview.js";
import { sessionView } from "./session.js";

/** @import { Quota } from "../core/quota.js" */
/** @import { Figures } from "./api.js" */
/** @import { ScanState } from "./core/answers.js" */

const REFRESH_MS = 15_000;
const PROGRESS_MS = 400;
const FIRST_ROWS = 50;
const MORE_ROWS = 200;

/** @param {string} id */
const panel = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const token = takeToken();
const api = usageApi(token);
const fillDayFields = followDayFields(panel("controls"));

let loading = new AbortController();
let endPause = () => {};
let isRefreshDue = false;

const state = {
  choice: currentChoice(),
  figures: /** @type {Figures | null} */ (null),
  isLoading: true,
  readAt: /** @type {Date | null} */ (null),
  refusal: /** @type {Refusal | null} */ (null),
  scan: /** @type {ScanState | null} */ (null),
  // Until a scan has ended, what the index lacks may only be unread.
  hasScanned: false,
  isStopped: false,
  world: /** @type {{quotas: Quota[], now: string} | null} */ (null),
  cursor: /** @type {number | null} */ (null),
  mostRows: FIRST_ROWS,
};

const act = {
  showMore: () => change({ mostRows: state.mostRows + MORE_ROWS }),
  download: () => attempt(download),
  stopScan() {
    change({ isStopped: true });
    attempt(() => api.scan("DELETE"));
  },
  resumeScan() {
    change({ isStopped: false });
    isRefreshDue = true;
    endPause();
  },
};

/** @param {Partial<typeof state>} changes */
function change(changes) {
  Object.assign(state, changes);
  render();
}

function render() {
  const { choice, figures, scan, refusal, world } = state;
  const isLocked = refusal?.status === 401;
  const report = figures && "report" in figures ? figures.report : null;
  const back = h("a.back", { href: addressWith({ session: "" }) }, "All usage");
  keepingFocus(() => {
    patch(panel("bar"), bar(scan, state.readAt, Boolean(refusal || scan?.failure || state.isStopped)));
    // A session that is not in the index is no trouble, and the view says so.
    patch(panel("notices"), isLocked ? [] : troubles(scan, refusal?.status === 404 ? null : refusal));
    patch(panel("scan"), isLocked ? [] : scanProgress(scan, state.isStopped, act));
    patch(panel("controls"), isLocked ? [] : choice.session ? [back] : controls(choice));
    patch(panel("view"), isLocked ? [locked(Boolean(token))] : view());
    patch(panel("quota"), world && !choice.session ? quotaPanel(world.quotas, Date.parse(world.now)) : []);
  });
  panel("view").ariaBusy = String(state.isLoading);
  if (report && !state.isLoading) fillDayFields({ since: report.since, until: report.until });
  document.title = `${choice.session ? "Context tax" : "Usage"} · Garrison`;
}

function view() {
  const { figures, refusal, hasScanned } = state;
  const viewing = { ...state, act };
  if (figures && "tax" in figures && figures.tax.total.calls) return sessionView(figures.tax, viewing);
  if (figures && "report" in figures && figures.report.rows.length) {
    return overview(figures.report, figures.days, viewing);
  }
  if (refusal && refusal.status !== 404) return [];
  if (state.isStopped || state.scan?.failure) return [];
  if (!hasScanned || state.isLoading) return [h("p.gate.dim", {}, "The figures appear once they are added up.")];
  if (!state.choice.session) return [nothingFound(state.choice)];
  return [h("div.gate", {}, h("h2", {}, "No usage is recorded for this session"), h("p.dim", {}, refusal?.message))];
}

/** @param {() => Promise<unknown>} work */
async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    change({ refusal: error });
  }
}

/** An answer to an earlier choice is dropped, however late it comes. */
async function load() {
  loading.abort();
  const { signal } = (loading = new AbortController());
  try {
    const figures = await api.figures(state.choice, signal);
    if (!signal.aborted) change({ figures, isLoading: false, refusal: null, readAt: new Date() });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // Old figures are better than none, but only if they are of what is chosen.
    const figures = error.status === null && !state.isLoading ? state.figures : null;
    if (!signal.aborted) change({ figures, isLoading: false, refusal: error });
  }
}

async function download() {
  const { choice, scan } = state;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await api.csv(choice));
  link.download = `${scan?.demo ? "demo-" : ""}usage-${choice.session || `by-${choice.by}`}.csv`;
  link.click();
  // Some browsers begin the download only later.
  setTimeout(() => URL.revokeObjectURL(link.href), REFRESH_MS);
}

async function refresh() {
  change({ world: await api.world() });
  let scan = await api.scan(state.isStopped ? "GET" : "POST");
  while (scan.running) {
    change({ scan });
    await pause(PROGRESS_MS);
    scan = await api.scan("GET");
  }
  await load();
  change({ scan, hasScanned: scan.finished_at !== null });
}

/**
 * For a while, and then for as long as the page is hidden. Coming back into view ends it at once.
 * @param {number} ms
 */
function pause(ms) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => endPause(), ms);
    endPause = () => {
      clearTimeout(timer);
      if (!document.hidden) resolve(undefined);
    };
  });
}

async function keepFresh() {
  while (state.refusal?.status !== 401) {
    isRefreshDue = false;
    await attempt(refresh);
    if (!isRefreshDue) await pause(REFRESH_MS);
  }
}

function onChoice() {
  const [before, choice] = [state.choice, currentChoice()];
  if (routeOf(choice) === routeOf(before)) return change({ choice });
  const isOtherView = choice.session !== before.session;
  const figures = isOtherView ? null : state.figures;
  change({ choice, figures, isLoading: true, refusal: null, cursor: null, mostRows: FIRST_ROWS });
  if (isOtherView) panel("view").focus();
  load();
}

for (const [name, colour] of Object.entries(PALETTE)) document.documentElement.style.setProperty(`--${name}`, colour);
followCursor(panel("view"), (cursor) => change({ cursor }));
addEventListener("hashchange", onChoice);
document.addEventListener("visibilitychange", () => endPause());
render();
load();
keepFresh();
