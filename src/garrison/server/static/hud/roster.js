import { lineup } from "../core/lineup.js";
import { ACTIVITIES, STAGES, activityDetail, alertSignal } from "../core/signals.js";
import { keyOf } from "../core/things.js";
import { counted, tokens, vendorName } from "../core/words.js";
import { alertsAbout } from "../core/world.js";
import { h } from "./dom.js";
import { badge, face, gauge, toned } from "./marks.js";

/** @import { Family, Member } from "../core/lineup.js" */
/** @import { Alert, Session } from "../core/world.js" */
/** @import { Scene } from "./scene.js" */

const COLUMNS = ["Session", "Doing", "Context", "Worktree"];
const DEEPEST_INDENT = 3;
// The other kinds already show as the activity or as the context's stage.
const FLAGGED = ["WorktreeContested", "AgentFailed"];

/** @param {Scene} scene */
export function roster(scene) {
  const { world, unfolded, selected } = scene;
  const pinned = new Set([selected, ...world.alerts.flatMap((alert) => alert.sessions)]);
  return h(
    "div.roster",
    { key: "roster", role: "table", "aria-label": "Sessions" },
    h("div.columns", { role: "row" }, ...COLUMNS.map((title) => h("span", { role: "columnheader" }, title))),
    ...lineup(world.sessions, unfolded, pinned).map((members) => family(members, scene)),
  );
}

/**
 * @param {Family} family
 * @param {Scene} scene
 */
function family({ root, members, foldable }, scene) {
  const toggle = { onclick: () => scene.act.toggleFold(root.id), "aria-expanded": scene.unfolded.has(root.id) };
  const fold = h("button.quiet.fold", toggle, counted(foldable, "finished subagent"));
  return h(
    "div.family",
    { key: root.id, role: "rowgroup", "data-activity": root.activity },
    ...members.map((member) => row(member, scene)),
    foldable > 0 && h("div.folded", { key: "fold", role: "row" }, h("span", { role: "cell" }, fold)),
  );
}

/**
 * @param {Member} member
 * @param {Scene} scene
 */
function row({ session, depth }, scene) {
  const alerts = alertsAbout(scene.world.alerts, session).filter((alert) => alert.severity !== "notice");
  const flag = alerts.find((alert) => FLAGGED.includes(alert.kind));
  return h(
    depth ? "div.session.subagent" : "div.session",
    {
      key: session.id,
      role: "row",
      onclick: () => scene.act.select(keyOf("session", session.id)),
      vars: {
        ...toned(alerts.length ? alertSignal(alerts[0]).colour : "panel"),
        depth: `${Math.min(depth, DEEPEST_INDENT)}`,
      },
      "data-session": session.id,
      "data-context-tokens": session.context_tokens,
      "data-activity": session.activity,
      "data-selected": keyOf("session", session.id) === scene.selected,
    },
    who(session, scene),
    h(
      "span.doing",
      { role: "cell" },
      badge(ACTIVITIES[session.activity]),
      " ",
      h("span.dim.cut", {}, activityDetail(session, scene.now)),
    ),
    context(session),
    place(session, flag, scene),
  );
}

/**
 * @param {Session} session
 * @param {Scene} scene
 */
function who(session, { selected }) {
  const isSubagent = session.parent_id !== null;
  return h(
    "span.identity",
    { role: "rowheader" },
    face(session.vendor, isSubagent),
    h(
      "span.lines",
      {},
      h("button.name", { "aria-current": session.id === selected }, session.name),
      isSubagent && session.role && h("span.spoken", {}, "subagent"),
      h("span.dim.cut", {}, isSubagent ? (session.role ?? "subagent") : vendorName(session.vendor)),
    ),
  );
}

/** @param {Session} session */
function context({ context_tokens: count, context_goal: goal, context_stage: stage, activity }) {
  const { word, colour: usual } = STAGES[stage];
  const colour = activity === "ended" ? "dim" : usual;
  const figures =
    count === null
      ? [h("span.dim", {}, "Context unknown")]
      : [
          h("span", {}, tokens(count), h("span.dim", {}, ` / ${tokens(goal)} `)),
          h("span.stage", { "data-stage": stage }, word),
        ];
  return h(
    "span.context",
    { role: "cell", vars: toned(colour) },
    h("span.figures", {}, ...figures),
    gauge(count === null ? null : count / goal, colour),
  );
}

/**
 * @param {Session} session
 * @param {Alert | undefined} flag
 * @param {Scene} scene
 */
function place({ worktree, branch }, flag, scene) {
  return h(
    "span.place",
    { role: "cell" },
    h(
      "span.lines",
      {},
      h("span.cut", { title: worktree }, worktree ? scene.place(worktree) : "Unknown"),
      branch && h("span.branch.dim.cut", { title: branch }, branch),
    ),
    flag && badge(alertSignal(flag)),
  );
}
