// What the rail's list and the roster both say of a session, as plain values that tell when its row is out of date.

import { lineup } from "../core/lineup.js";
import { roomOf } from "../core/rooms.js";
import { STAGES, activityDetail, alertSignal } from "../core/signals.js";
import { keyOf, parseKey } from "../core/things.js";
import { counted, dutyOf } from "../core/words.js";
import { h } from "./dom.js";
import { gauge, toned } from "./marks.js";

/** @import { Family, Member } from "../core/lineup.js" */
/** @import { Scene } from "./scene.js" */
/** @typedef {ReturnType<typeof glance>} Glance */

const DEEPEST_INDENT = 3;
// The other kinds already show as the activity or as the context's stage.
const FLAGGED = ["WorktreeContested", "AgentFailed"];

/** @param {Scene} scene */
export function familiesIn({ world, unfolded, selected }) {
  const pinned = new Set([selected && parseKey(selected).id, ...world.alerts.flatMap((alert) => alert.sessions)]);
  return lineup(world.sessions, unfolded, pinned);
}

/**
 * @param {Member} member
 * @param {Scene} scene
 */
export function glance({ session, depth }, { census, now, selected, act }) {
  const troubles = census.troublesOf(session.id);
  const flag = troubles.find(({ kind }) => FLAGGED.includes(kind));
  const key = keyOf("session", session.id);
  return {
    key,
    act,
    id: session.id,
    name: session.name,
    vendor: session.vendor,
    isSubagent: session.parent_id !== null,
    role: session.role,
    duty: dutyOf(session),
    outfit: session.outfit,
    depth: Math.min(depth, DEEPEST_INDENT),
    activity: session.activity,
    detail: activityDetail(session, now),
    count: session.context_tokens,
    goal: session.context_goal,
    stage: session.context_stage,
    host: session.host,
    worktree: session.worktree,
    place: census.place(roomOf(session)),
    branch: session.branch,
    tone: troubles.length ? alertSignal(troubles[0]).colour : null,
    flag: flag?.kind,
    flagColour: flag && alertSignal(flag).colour,
    isSelected: key === selected,
  };
}

/**
 * The whole row answers a click; its name is the button that the keyboard uses.
 * @param {Glance} glance
 */
export function rowProps({ key, id, count, activity, depth, tone, isSelected, act }) {
  return {
    onclick: () => act.visit(key),
    vars: { ...toned(tone ?? "panel"), depth: `${depth}` },
    "data-session": id,
    "data-context-tokens": count,
    "data-activity": activity,
    "data-selected": isSelected,
  };
}

/** @param {Glance} glance */
export function burden({ count, goal, stage, activity }) {
  const colour = activity === "ended" ? "dim" : STAGES[stage].colour;
  return { colour, bar: gauge(count === null ? null : count / goal, colour) };
}

/**
 * @param {Family} family
 * @param {Scene} scene
 */
export function foldButton({ root, foldable }, { act, unfolded }) {
  const toggle = { onclick: () => act.toggleFold(root.id), "aria-expanded": unfolded.has(root.id) };
  return h("button.quiet.fold", toggle, counted(foldable, "finished subagent"));
}
