import { ACTIVITIES, STAGES, activityDetail, alertSignal } from "../core/signals.js";
import { keyOf, parseKey } from "../core/things.js";
import { age, counted, duration, tokens, vendorName, within } from "../core/words.js";
import { alertsAbout, findSession, nameOf } from "../core/world.js";
import { h } from "./dom.js";
import { badge, face, gauge, toned } from "./marks.js";

/** @import { Session } from "../core/world.js" */
/** @import { Child } from "./dom.js" */
/** @import { Scene } from "./scene.js" */

const FILES_SHOWN = 8;
const SUBAGENTS_SHOWN = 8;
/** @type {Record<string, string>} */
const SOURCES = { vendor: "The CLI's own status", process: "The process table", transcript: "Its transcript" };

/** @param {Scene} scene */
export function inspector(scene) {
  const session = findSession(scene.world, scene.selected && parseKey(scene.selected).id);
  if (!session)
    return [scene.world.sessions.length > 0 && h("p.hint.dim", {}, "Choose an alert or a session to inspect it.")];
  return [
    h(
      "header",
      {},
      face(session.vendor, session.parent_id !== null),
      h("h2", {}, session.name),
      h("span.dim.cut", {}, vendorName(session.vendor)),
      h("button.quiet", { onclick: scene.act.close }, "Close"),
    ),
    h(
      "div.scroller",
      { key: session.id, tabindex: 0, role: "group", "aria-label": `About ${session.name}` },
      h(
        "dl.facts",
        {},
        ...state(session, scene),
        ...whereabouts(session, scene),
        ...kin(session, scene),
        ...files(session),
      ),
    ),
    nextAction(session, scene),
  ];
}

/**
 * Nothing, if there is nothing to say.
 * @param {string} term
 * @param {Child[]} value
 */
function fact(term, ...value) {
  return value.some(Boolean) ? [h("dt.dim", { key: term }, term), h("dd", { key: term }, ...value)] : [];
}

/** @param {string} text */
function aside(text) {
  return h("span.dim", {}, ` ${text}`);
}

/**
 * @param {Session} session
 * @param {Scene} scene
 */
function state(session, { now }) {
  const { context_tokens: count, context_goal: goal, context_window: window, compactions } = session;
  const { colour, word } = STAGES[session.context_stage];
  const assumed = session.context_window_assumed ? " (assumed)" : "";
  const source = SOURCES[session.activity_source] ?? session.activity_source;
  return [
    ...fact("State", badge(ACTIVITIES[session.activity]), aside(activityDetail(session, now))),
    ...fact("Evidence", source, h("div.dim", {}, `Last record ${age(session.last_record_at, now)} ago`)),
    ...fact(
      "Context",
      count === null ? "Unknown" : counted(count, "token"),
      count !== null && aside(`· ${word}`),
      gauge(count === null ? null : count / goal, colour),
      h("div.dim", {}, `Goal ${tokens(goal)}`),
      h("div.dim", {}, `Window ${window === null ? "unknown" : tokens(window) + assumed}`),
      compactions > 0 && h("div.dim", {}, !session.history_complete && "At least ", counted(compactions, "compaction")),
    ),
    ...fact("Model", session.model ?? "Unknown"),
  ];
}

/**
 * @param {Session} session
 * @param {Scene} scene
 */
function whereabouts(session, { world, now, place }) {
  const leases = world.leases.filter((lease) => lease.session === session.id);
  return [
    ...fact("Worktree", session.worktree ?? "Unknown", session.branch && aside(session.branch)),
    ...fact("Folder", session.cwd !== session.worktree && session.cwd),
    ...fact(
      "Process",
      session.pid === null ? "None seen" : `pid ${session.pid}`,
      session.process_shared && aside("shared with other sessions"),
    ),
    ...fact("tmux pane", session.tmux_pane),
    ...fact(
      "Lease",
      ...leases.map((lease) =>
        h("div", {}, place(lease.worktree), aside(`${duration(Date.parse(lease.expires_at) - now)} left`)),
      ),
    ),
  ];
}

/**
 * @param {Session} session
 * @param {Scene} scene
 */
function kin(session, { world, act }) {
  /** @param {string} id */
  const link = (id) =>
    findSession(world, id)
      ? h("button.link", { key: id, onclick: () => act.select(keyOf("session", id)) }, nameOf(world, id))
      : `Session ${nameOf(world, id)}`;
  const subagents = world.sessions.filter((other) => other.parent_id === session.id);
  const more = subagents.length - SUBAGENTS_SHOWN;
  return [
    ...fact("Handoff from", session.handoff_from && link(session.handoff_from)),
    ...fact("Parent", session.parent_id && link(session.parent_id)),
    ...fact("Role", session.role),
    ...fact(
      "Subagents",
      ...subagents
        .slice(-SUBAGENTS_SHOWN)
        .reverse()
        .map(({ id }) => link(id)),
      more > 0 && aside(`and ${more} earlier`),
    ),
  ];
}

/** @param {Session} session */
function files({ edited_files, worktree, history_complete }) {
  const newest = edited_files.slice(-FILES_SHOWN).reverse();
  const more = edited_files.length - newest.length;
  return fact(
    "Edited",
    newest.length > 0
      ? h("ol.files", {}, ...newest.map((file) => h("li", { key: file, title: file }, within(file, worktree))))
      : "None seen",
    more > 0 && h("div.dim", {}, `and ${more} earlier`),
    !history_complete && h("div.dim", {}, "Some may be missing: the middle of this long transcript was not read."),
  );
}

/**
 * Silencing an alert does not undo its cause, so its advice stays.
 * @param {Session} session
 * @param {Scene} scene
 */
function nextAction(session, { world }) {
  const alerts = alertsAbout([...world.alerts, ...world.silenced_alerts], session);
  const steps = alerts.map((alert) =>
    h(
      "li",
      { key: alert.id, vars: toned(alert.silence ? "dim" : alertSignal(alert).colour) },
      h("p.dim", {}, `${alert.summary}.`),
      h("p", {}, ...alert.advice.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part))),
    ),
  );
  return steps.length > 0 && h("footer", { key: "next" }, h("h3", {}, "Next action"), h("ul", {}, ...steps));
}
