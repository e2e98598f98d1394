// Holds the page's state, and draws all of it again on each frame, wish and second.

import { PALETTE } from "./art/palette.js";
import { fogOver, serverNow, tabTitle } from "./core/freshness.js";
import { alertRows } from "./core/holding.js";
import { parseKey, subjectOf } from "./core/things.js";
import { placeName } from "./core/words.js";
import { findSession } from "./core/world.js";
import { alerts } from "./hud/alerts.js";
import { announcer } from "./hud/announcer.js";
import { bar } from "./hud/bar.js";
import { patch } from "./hud/dom.js";
import { arrowKeys, keepingFocus, watchPointer } from "./hud/input.js";
import { inspector } from "./hud/inspector.js";
import { legend } from "./hud/legend.js";
import { connecting, fogBanner, locked, nobodyHome, sensorTrouble } from "./hud/notices.js";
import { roster } from "./hud/roster.js";
import { follow, silenceAlert } from "./link/api.js";
import { takeToken } from "./link/token.js";
import { mountMap } from "./map/mount.js";

/** @import { Frame, Link } from "./core/freshness.js" */
/** @import { AlertRow } from "./core/holding.js" */
/** @import { Actions, Scene } from "./hud/scene.js" */

const TICK_MS = 1000;

/** @param {string} id */
const panel = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const token = takeToken();
const announce = announcer(panel("announcer"));
const pointerOnAlerts = watchPointer(panel("alerts"), render);

const state = {
  link: /** @type {Link} */ ("connecting"),
  frame: /** @type {Frame | null} */ (null),
  rows: /** @type {AlertRow[]} */ ([]),
  selected: /** @type {string | null} */ (null),
  unfolded: /** @type {Set<string>} */ (new Set()),
  showSilenced: false,
  failure: /** @type {string | null} */ (null),
};

/** @type {Actions} */
const act = {
  select: (selected) => change({ selected }),
  close() {
    const name = /** @type {HTMLElement | null} */ (panel("stage").querySelector('[data-selected="true"] .name'));
    if (panel("inspector").contains(document.activeElement)) name?.focus({ preventScroll: true });
    change({ selected: null });
  },
  choose(alert) {
    act.select(subjectOf(alert));
    map.reveal(subjectOf(alert));
    // On a narrow page the roster lies below the alerts, and scrolling to it would take them away.
    if (!matchMedia("(width < 800px)").matches) {
      panel("stage").querySelector('[data-selected="true"]')?.scrollIntoView({ block: "nearest" });
    }
    const isRaised = state.frame?.world.alerts.some(({ id }) => id === alert.id);
    if (alert.kind === "TurnFinished" && isRaised) act.silence(alert, "seen");
  },
  silence: async (alert, silence) => change({ failure: await silenceAlert(token, alert.id, silence) }),
  toggleFold(root) {
    if (!state.unfolded.delete(root)) state.unfolded.add(root);
    render();
  },
  toggleSilenced() {
    change({ showSilenced: !state.showSilenced });
    panel("alerts").querySelector(".silenced")?.scrollIntoView({ block: "nearest" });
  },
  dismissFailure: () => change({ failure: null }),
};

const map = mountMap(panel("map"), act.select);

function toggleRoster() {
  location.hash = location.hash === "#roster" ? "" : "#roster";
}

/** @param {Partial<typeof state>} changes */
function change(changes) {
  Object.assign(state, changes);
  render();
}

/**
 * @param {Frame} frame
 * @returns {Scene}
 */
function sceneOf(frame) {
  const { world } = frame;
  const worktrees = new Set([...world.sessions, ...world.leases].flatMap(({ worktree }) => worktree ?? []));
  return { ...state, world, act, now: serverNow(frame, Date.now()), place: (path) => placeName(path, worktrees) };
}

/** @param {Scene | null} scene */
function card(scene) {
  if (!scene) return state.link === "refused" ? locked(Boolean(token)) : connecting();
  return scene.world.sessions.length === 0 && nobodyHome(scene.world.sensors);
}

// Not in an animation frame: a hidden tab gets none, and its title has to stay true.
function render() {
  const fog = fogOver(state.link, state.frame, Date.now());
  const scene = state.frame && sceneOf(state.frame);
  const world = scene?.world;
  state.rows = world ? alertRows(world, pointerOnAlerts() ? state.rows : []) : [];
  document.title = tabTitle(state.link, world, fog);
  document.body.classList.toggle("foggy", fog !== null);
  document.body.classList.toggle("worldless", !world);
  document.body.classList.toggle("inspecting", Boolean(world && state.selected && findSession(world, parseKey(state.selected).id)));
  const showRoster = Boolean(world) && location.hash === "#roster";
  panel("map").hidden = showRoster;
  panel("roster").hidden = !showRoster;
  keepingFocus(() => {
    patch(panel("bar"), bar(world, fog, showRoster, toggleRoster));
    patch(panel("fog"), [fog && fogBanner(fog)]);
    patch(panel("alerts"), scene ? alerts(scene, state.rows, fog !== null) : []);
    patch(panel("inspector"), scene ? inspector(scene) : []);
    patch(panel("sensors"), sensorTrouble(world?.sensors ?? []));
    patch(panel("card"), [card(scene)]);
    patch(panel("roster"), [showRoster && scene && roster(scene)]);
  });
  const covered = panel("card").hasChildNodes() && innerWidth >= 800 ? panel("card").offsetHeight : 0;
  map.show({ world, now: scene?.now ?? Date.now(), selected: state.selected, foggy: fog !== null, covered });
  if (world) announce(world.alerts, fog);
}

for (const [name, colour] of Object.entries(PALETTE)) document.documentElement.style.setProperty(`--${name}`, colour);
patch(panel("legend"), legend());
arrowKeys(panel("roster"), "button");
arrowKeys(panel("alerts"), ".choose");
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !panel("legend").matches(":popover-open")) act.close();
});
setInterval(() => document.hidden || render(), TICK_MS);
addEventListener("hashchange", render);
document.addEventListener("visibilitychange", render);
render();
follow(
  token,
  (world) => {
    if (state.link === "dropped") state.failure = null;
    change({ link: "open", frame: { world, receivedAt: Date.now() } });
  },
  (link) => change(link === "refused" ? { link, frame: null } : { link }),
);
