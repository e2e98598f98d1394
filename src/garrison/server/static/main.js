// Holds the page's state, and draws all of it again on each frame and wish, and at least once a second.

import { PALETTE } from "./art/palette.js";
import { takeCensus } from "./core/census.js";
import { fogOver, serverNow, tabTitle } from "./core/freshness.js";
import { alertRows } from "./core/holding.js";
import { subjectOf } from "./core/things.js";
import { alerts } from "./hud/alerts.js";
import { announcer } from "./hud/announcer.js";
import { bar } from "./hud/bar.js";
import { mountCleanup } from "./hud/cleanup.js";
import { patch } from "./hud/dom.js";
import { nobodyHome } from "./hud/empty.js";
import { hostsPanel } from "./hud/hosts.js";
import { arrowKeys, excursion, focusIn, isShortcut, keepingFocus, watchPointer } from "./hud/input.js";
import { inspector } from "./hud/inspector.js";
import { legend } from "./hud/legend.js";
import { loadPanel } from "./hud/load.js";
import { connecting, fogBanner, locked, sensorTrouble } from "./hud/notices.js";
import { notifier } from "./hud/notifier.js";
import { quotaPanel } from "./hud/quota.js";
import { roster } from "./hud/roster.js";
import { sessions } from "./hud/sessions.js";
import { wavesPanel } from "./hud/waves.js";
import { follow, jumpTo, keepOrphan, renameSession, silenceAlert } from "./link/api.js";
import { bookmarkToken, takeToken } from "./link/token.js";
import { mountMap } from "./map/mount.js";

/** @import { Census } from "./core/census.js" */
/** @import { Fog, Frame, Link } from "./core/freshness.js" */
/** @import { AlertRow } from "./core/holding.js" */
/** @import { Actions, Scene } from "./hud/scene.js" */

const TICK_MS = 1000;
const COPIED_MS = 2000;
const CURRENT = '[aria-current="true"]';
const NARROW = matchMedia("(width < 800px)");

/** @param {string} id */
const panel = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const wantsRoster = () => location.hash === "#roster";

const token = takeToken();
const announce = announcer(panel("announcer"));
const inspect = inspector();
const inspection = excursion(panel("inspector"));
const pointerOnAlerts = watchPointer(panel("alerts"), render);

let ticker = 0;

const state = {
  link: /** @type {Link} */ ("connecting"),
  frame: /** @type {Frame & {census: Census} | null} */ (null),
  rows: /** @type {AlertRow[]} */ ([]),
  selected: /** @type {string | null} */ (null),
  unfolded: /** @type {Set<string>} */ (new Set()),
  showSilenced: false,
  failure: /** @type {string | null} */ (null),
  renaming: /** @type {Scene["renaming"]} */ (null),
  jumped: /** @type {Scene["jumped"]} */ (null),
  copied: /** @type {string | null} */ (null),
};

/** @type {Actions} */
const act = {
  select(selected) {
    inspection.begin();
    change({ selected, jumped: null, renaming: selected === state.selected ? state.renaming : null });
  },
  choose(key) {
    act.select(key);
    // The list has just shrunk to make room for the inspector.
    if (!NARROW.matches) panel("alerts").querySelector('[data-selected="true"]')?.scrollIntoView({ block: "nearest" });
    if (!wantsRoster()) return map.reveal(key);
    // On a narrow page the roster lies below the alerts, and scrolling to it would take them away.
    if (!NARROW.matches) panel("roster").querySelector(CURRENT)?.scrollIntoView({ block: "nearest" });
  },
  visit(key) {
    act.choose(key);
    focusIn(panel("inspector"), "h2");
  },
  close: () => inspection.end(() => change({ selected: null, renaming: null })),
  silence: async (alert, silence) => change({ failure: await silenceAlert(token, alert, silence) }),
  startRenaming() {
    change({ renaming: { refusal: null } });
    focusIn(panel("inspector"), "input");
    panel("inspector").querySelector("input")?.select();
  },
  stopRenaming() {
    change({ renaming: null });
    focusIn(panel("inspector"), ".renamer");
  },
  async rename(session, name) {
    const { renaming } = state;
    const refusal = await renameSession(token, session, name);
    // By now the form may be closed, or be another session's.
    if (!renaming || state.renaming !== renaming) return;
    if (!refusal) return act.stopRenaming();
    renaming.refusal = refusal;
    render();
    focusIn(panel("inspector"), "input");
  },
  jump: async (session) => change({ jumped: { session, message: await jumpTo(token, session) } }),
  cleanUp: mountCleanup(/** @type {HTMLDialogElement} */ (panel("cleanup")), token, clock),
  keep: async (host, pid) => change({ failure: await keepOrphan(token, host, pid) }),
  async copy(command) {
    try {
      await navigator.clipboard.writeText(command);
    } catch {
      return change({ failure: "The browser would not copy that. Select the command, and copy it yourself." });
    }
    change({ copied: command });
    setTimeout(() => change({ copied: null }), COPIED_MS);
  },
  toggleFold(fold) {
    if (!state.unfolded.delete(fold)) state.unfolded.add(fold);
    render();
  },
  toggleSilenced() {
    change({ showSilenced: !state.showSilenced });
    panel("alerts").querySelector(".silenced")?.scrollIntoView({ block: "nearest" });
  },
  toggleRoster: () => (location.hash = wantsRoster() ? "" : "#roster"),
  dismissFailure: () => change({ failure: null }),
};

const map = mountMap(panel("map"), act.select);
const notifications = notifier(
  (id) => {
    const alert = state.frame?.world.alerts.find((each) => each.id === id);
    if (alert) act.choose(subjectOf(alert));
  },
  (failure) => change({ failure }),
);

function clock() {
  return state.frame ? serverNow(state.frame, Date.now()) : Date.now();
}

/** @param {Partial<typeof state>} changes */
function change(changes) {
  Object.assign(state, changes);
  render();
}

// Not in an animation frame: a hidden tab gets none, and its title has to stay true.
function render() {
  clearTimeout(ticker);
  if (!document.hidden) ticker = setTimeout(render, TICK_MS);
  const { frame, link, selected } = state;
  const fog = fogOver(link, frame, Date.now());
  const foggy = fog !== null;
  const now = clock();
  const world = frame?.world;
  const title = tabTitle(link, world, fog);
  if (document.title !== title) document.title = title;
  if (world) announce(world, fog);
  if (!document.hidden) drawPanels(frame && { ...state, ...frame, now, foggy, act }, fog);
  // Measuring forces a layout, so it is done only for a card that lies over the map.
  const notice = NARROW.matches ? null : panel("card").firstElementChild;
  const covered = notice ? Math.round(innerHeight - notice.getBoundingClientRect().top) : 0;
  map.show({ world, now, selected, foggy, covered });
}

/**
 * @param {Scene | null} scene
 * @param {Fog | null} fog
 */
function drawPanels(scene, fog) {
  const showRoster = scene !== null && wantsRoster();
  const selected = scene?.selected;
  const showList = scene && !selected && !showRoster && scene.world.sessions.length > 0;
  const hasHosts = scene !== null && scene.world.hosts.length > 0;
  state.rows = scene ? alertRows(scene.world, pointerOnAlerts() ? state.rows : []) : [];
  document.body.classList.toggle("foggy", fog !== null);
  document.body.classList.toggle("worldless", !scene);
  document.body.classList.toggle("inspecting", Boolean(selected));
  panel("map").toggleAttribute("hidden", showRoster);
  panel("roster").toggleAttribute("hidden", !showRoster);
  keepingFocus(() => {
    patch(panel("bar"), bar(scene, fog, showRoster, notifications.button()));
    patch(panel("fog"), [fog && fogBanner(fog)]);
    patch(panel("alerts"), scene ? alerts(scene, state.rows) : []);
    patch(panel("sessions"), showList ? sessions(scene) : []);
    patch(panel("inspector"), selected ? inspect(selected, scene) : []);
    patch(panel("waves"), scene && !selected ? wavesPanel(scene) : []);
    patch(panel("quota"), scene && !selected ? quotaPanel(scene.world.quotas, scene.now) : []);
    patch(panel("load"), scene?.world.load && !selected && !hasHosts ? loadPanel(scene.world.load) : []);
    patch(panel("hosts"), hasHosts && !selected ? hostsPanel(scene) : []);
    patch(panel("sensors"), sensorTrouble(scene?.world.sensors ?? []));
    patch(panel("card"), [!showRoster && card(scene)]);
    patch(panel("roster"), [showRoster && roster(scene)]);
  });
}

/** @param {Scene | null} scene */
function card(scene) {
  if (!scene) return state.link === "refused" ? locked(Boolean(token)) : connecting();
  return scene.world.sessions.length === 0 && nobodyHome(scene);
}

function switchView() {
  render();
  if (wantsRoster()) {
    const stop = focusIn(panel("roster"), CURRENT) ?? focusIn(panel("roster"), ".name");
    stop?.scrollIntoView({ block: "nearest" });
  } else if (state.selected) {
    map.reveal(state.selected);
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (panel("cleanup").hasAttribute("open")) return;
  if (isShortcut(event, "r") && state.frame) act.toggleRoster();
  if (event.key !== "Escape" || event.isComposing || panel("legend").matches(":popover-open")) return;
  if (state.renaming) act.stopRenaming();
  else act.close();
}

for (const [name, colour] of Object.entries(PALETTE)) document.documentElement.style.setProperty(`--${name}`, colour);
patch(panel("legend"), legend());
arrowKeys(panel("roster"), ".name, .fold");
arrowKeys(panel("sessions"), ".name, .fold");
arrowKeys(panel("hosts"), ".name");
arrowKeys(panel("alerts"), ".choose, .folded .fold");
addEventListener("keydown", onKey);
addEventListener("hashchange", switchView);
addEventListener("resize", render);
document.addEventListener("visibilitychange", render);
render();
follow(
  token,
  (world) => {
    if (state.link === "dropped") state.failure = null;
    if (state.link !== "open") bookmarkToken(token, world.service);
    notifications.see(world);
    change({ link: "open", frame: { world, census: takeCensus(world), receivedAt: Date.now() } });
  },
  (link) => change(link === "refused" ? { link, frame: null } : { link }),
);
