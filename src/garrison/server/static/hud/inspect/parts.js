// What the inspectors are put together from. Each subject describes a Sheet, and hud/inspector.js frames it.

import { ACTIVITIES, activityDetail, alertSignal } from "../../core/signals.js";
import { keyOf } from "../../core/things.js";
import { age, dotted, dutyOf, within } from "../../core/words.js";
import { h } from "../dom.js";
import { badge, picture, toned } from "../marks.js";

/** @import { Sprite } from "../../art/sprite.js" */
/** @import { Signal } from "../../core/signals.js" */
/** @import { Alert, Session } from "../../core/world.js" */
/** @import { Child, View } from "../dom.js" */
/** @import { Scene } from "../scene.js" */

/**
 * @typedef {object} Sheet
 * @property {View} portrait
 * @property {string} title
 * @property {string} subtitle
 * @property {string} [host] The one that it is on.
 * @property {Child[]} state
 * @property {Child[]} evidence
 * @property {Child[][]} facts
 * @property {Alert[]} alerts Their advice is the next action.
 * @property {string} advice The next action if there are no alerts. Backticks mark code.
 * @property {Child} [deeds] Buttons that carry it out.
 */

const LISTED = 8;
export const NOTHING = "Nothing to do.";

/** @param {Sprite} sprite */
export function likeness(sprite) {
  return picture(sprite, "other");
}

/**
 * Nothing, if there is nothing to say.
 * @param {string} term
 * @param {Child[]} value
 */
export function fact(term, ...value) {
  return value.some(Boolean) ? [h("dt.dim", { key: term }, term), h("dd", { key: term }, ...value)] : [];
}

/**
 * A fact that takes the whole width, under its term.
 * @param {string} term
 * @param {Child[]} value
 */
export function chapter(term, ...value) {
  return value.some(Boolean) ? [h("dt.wide", { key: term }, term), h("dd.wide", { key: term }, ...value)] : [];
}

/** @param {string} text */
export function aside(text) {
  return text && h("span.dim", {}, ` ${text}`);
}

/**
 * The badges that go above a state.
 * @param {Alert[]} alerts
 */
export function troubles(alerts) {
  return alerts.length > 0 && h("div.troubles", {}, ...alerts.map((alert) => badge(alertSignal(alert))));
}

/** @param {Child[]} text */
export function note(...text) {
  return h("div.note.dim", {}, ...text);
}

/**
 * @param {string} key
 * @param {string} text
 * @param {Scene} scene
 */
export function link(key, text, { act }) {
  return h("button.link", { key, onclick: () => act.visit(key) }, text);
}

/**
 * @param {string} id
 * @param {Scene} scene
 */
export function sessionLink(id, scene) {
  const name = scene.census.nameOf(id);
  if (scene.census.sessions.has(id)) return link(keyOf("session", id), name, scene);
  return h("span", { title: id }, "An earlier session");
}

/**
 * A worktree has a room only while something stands in it.
 * @param {string} room
 * @param {Scene} scene
 */
export function roomLink(room, scene) {
  const name = scene.census.roomName(room);
  return scene.census.rooms.has(room) ? link(keyOf("room", room), name, scene) : name;
}

/**
 * One line of a list of things: a link, a few words, and how it stands.
 * @param {string} key
 * @param {Child} name
 * @param {string} words
 * @param {Signal | null} [signal]
 */
export function entry(key, name, words, signal) {
  return h("li.entry", { key }, name, h("span.dim.cut", { title: words }, words), signal && badge(signal));
}

/** @param {Child[]} items */
export function entries(items) {
  return items.length > 0 && h("ul.entries", {}, ...items);
}

/**
 * @param {Session[]} sessions
 * @param {Scene} scene
 */
export function sessionEntries(sessions, scene) {
  return entries(
    sessions.map((session) => {
      const [worst] = scene.census.troublesOf(session.id);
      const words = dotted(dutyOf(session) ?? session.role, activityDetail(session, scene.now));
      const signal = worst ? alertSignal(worst) : ACTIVITIES[session.activity];
      return entry(session.id, sessionLink(session.id, scene), words, signal);
    }),
  );
}

/**
 * @param {string[]} files Oldest first.
 * @param {string | null} worktree
 */
export function recentFiles(files, worktree) {
  const newest = files.slice(-LISTED).reverse();
  const more = files.length - newest.length;
  return [
    newest.length > 0 &&
      h("ol.files", {}, ...newest.map((file) => h("li", { key: file, title: file }, within(file, worktree)))),
    more > 0 && note(`and ${more} earlier`),
  ];
}

/** @param {[label: string, onclick: () => void][]} buttons */
export function deeds(...buttons) {
  return h("div.deeds", {}, ...buttons.map(([label, onclick]) => h("button.plate", { key: label, onclick }, label)));
}

/**
 * @param {string} text
 * @param {Scene} scene
 */
export function command(text, { act, copied }) {
  const copy = { onclick: () => act.copy(text), "aria-label": `Copy ${text}` };
  return h("div.command", {}, h("code", {}, text), h("button.quiet", copy, copied === text ? "Copied" : "Copy"));
}

/**
 * The evidence for a place is that of whoever is there; for an empty one, it is Garrison's last look.
 * @param {Session[]} sessions
 * @param {string} host
 * @param {Scene} scene
 */
export function evidenceOf(sessions, host, scene) {
  if (sessions.length === 0) return ["The sessions' records", lastRead(host, scene)];
  const [newest] = sessions.toSorted((a, b) => Date.parse(b.last_record_at) - Date.parse(a.last_record_at));
  const source = sessions.length === 1 ? `${newest.name}'s records` : `The records of ${sessions.length} sessions`;
  return [source, note(`Last record ${age(newest.last_record_at, scene.now)} ago`)];
}

/**
 * @param {string} host
 * @param {Scene} scene
 */
export function lastRead(host, { census, now }) {
  const at = census.hosts.get(host)?.read_at;
  return note(at ? `Last read ${age(at, now)} ago` : "Never read");
}

/**
 * Silencing an alert does not undo its cause, so its advice stays.
 * @param {Scene} scene
 */
export function everyAlert({ world }) {
  return [...world.alerts, ...world.silenced_alerts];
}

/**
 * @param {Sheet} sheet
 */
export function nextAction({ alerts, advice, deeds: buttons }) {
  const steps = alerts.map((alert) =>
    h(
      "li",
      { key: alert.id, vars: toned(alert.silence ? "dim" : alertSignal(alert).colour) },
      h("p.dim", {}, `${alert.summary}.`),
      h("p", {}, ...withCode(alert.advice)),
    ),
  );
  if (steps.length === 0) steps.push(h("li", { vars: toned("border") }, h("p", {}, ...withCode(advice))));
  return h("footer", { key: "next" }, h("h3", {}, "Next action"), buttons, h("ul", {}, ...steps));
}

/** @param {string} text */
export function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}
