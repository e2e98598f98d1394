import { LOCAL, isFogged } from "../core/hosts.js";
import { roomOf } from "../core/rooms.js";
import { ALERTS, alertSignal } from "../core/signals.js";
import { portsOf } from "../core/standing.js";
import { keyOf, subjectOf } from "../core/things.js";
import { age, capitalised, dotted, duration, tokens, within } from "../core/words.js";
import { SNOOZE_MINUTES } from "../link/api.js";
import { abridged } from "./abridge.js";
import { h, kept } from "./dom.js";
import { icon, toned } from "./marks.js";

/** @import { AlertRow } from "../core/holding.js" */
/** @import { Alert, Silence } from "../core/world.js" */
/** @import { Scene } from "./scene.js" */
/** @typedef {ReturnType<typeof factsOf>} Facts */

/** @type {Record<string, string>} */
const REASONS = { usage_limit: "usage limit", sign_in_expired: "sign-in expired", api_error: "API error" };

/**
 * @param {Scene} scene
 * @param {AlertRow[]} rows
 */
export function alerts(scene, rows) {
  const { world, act, failure, foggy } = scene;
  const silenced = world.silenced_alerts;
  const toggle = { onclick: act.toggleSilenced, "aria-expanded": scene.showSilenced };
  const held = new Set(rows.map(({ alert }) => alert.id));
  const unlisted = () => silenced.filter(({ id }) => !held.has(id));
  const isUnsure = foggy || world.hosts.some(isFogged);
  const listed = (/** @type {Alert} */ alert, over = false) => kept(alert.id, row, factsOf(alert, over, scene));
  const raised = rows.map(({ alert, over }) => listed(alert, over));
  return [
    h(
      "header",
      {},
      h("h2", { tabindex: -1 }, "Alerts", world.alerts.length > 0 && h("span.count", {}, String(world.alerts.length))),
      silenced.length > 0 && h("button.quiet.fold", toggle, `${silenced.length} silenced`),
    ),
    h(
      "div.scroller",
      {},
      rows.length > 0 && h("ul.raised", {}, ...abridged("alerts", raised, scene)),
      rows.length === 0 && h("p.none.dim", {}, isUnsure ? "Alerts may be missing." : "Nothing needs you."),
      scene.showSilenced && h("ul.silenced", { "aria-label": "Silenced" }, ...unlisted().map((alert) => listed(alert))),
    ),
    failure &&
      h("p.failure", { role: "alert" }, failure, h("button.quiet", { onclick: act.dismissFailure }, "Dismiss")),
  ];
}

/**
 * @param {Alert} alert
 * @param {boolean} over
 * @param {Scene} scene
 */
function factsOf(alert, over, scene) {
  const { now, act, selected, census } = scene;
  const { id, kind, summary, silence } = alert;
  const isQuiet = over || silence !== null;
  const subject = subjectOf(alert);
  const { who, detail } = alert.subject ? aboutMachine(alert, scene) : aboutSessions(alert, scene);
  return {
    ...{ id, kind, summary, silence, over, subject, who, act },
    severity: isQuiet ? "quiet" : alert.severity,
    colour: isQuiet ? "dim" : alertSignal(alert).colour,
    where: dotted(alert.worktree ? census.place(roomOf(alert)) : alert.host !== LOCAL && alert.host, detail),
    lasted: age(alert.since, now),
    left: alert.snoozed_until && duration(Date.parse(alert.snoozed_until) - now),
    isSelected:
      selected === subject || (!alert.subject && alert.sessions.some((own) => keyOf("session", own) === selected)),
  };
}

/**
 * @param {Alert} alert
 * @param {Scene} scene
 */
function aboutSessions({ kind, reason, files, worktree, sessions, subagent }, { census }) {
  const who = sessions.map(census.nameOf).join(subagent ? " › " : ", ");
  if (reason) return { who, detail: REASONS[reason] ?? reason };
  if (files.length) return { who, detail: files.length === 1 ? within(files[0], worktree) : `${files.length} files` };
  const count = census.sessions.get(subagent ?? sessions[0])?.context_tokens;
  return { who, detail: count && (kind === "ContextRot" || kind === "HandoffDue") ? tokens(count) : "" };
}

/**
 * A row that is held under the pointer can outlast its subject.
 * @param {Alert} alert
 * @param {Scene} scene
 */
function aboutMachine({ kind, subject, sessions }, { census }) {
  if (kind === "ConnectorDown") {
    const who = census.connectors.get(subject ?? "")?.name ?? "A connector";
    return { who, detail: sessions.length ? `for ${sessions.map(census.nameOf).join(", ")}` : "no session has it" };
  }
  const process = census.processes.get(subject ?? "");
  return { who: process?.program ?? "A process", detail: process && (portsOf(process) || `pid ${process.pid}`) };
}

/** @param {Facts} facts */
function row(facts) {
  const { id, kind, colour, subject, over, act } = facts;
  const choose = () => {
    act.choose(subject);
    if (kind === "TurnFinished" && facts.severity !== "quiet") act.silence(id, "seen");
  };
  return h(
    "li.alert",
    { vars: toned(colour), "data-kind": kind, "data-severity": facts.severity, "data-selected": facts.isSelected },
    h(
      "button.choose",
      { onclick: choose, title: facts.summary },
      icon({ ...ALERTS[kind], colour }),
      h("span.word", {}, ALERTS[kind].word),
      h("span.who.cut", {}, facts.who),
      h("span.age.dim", {}, facts.lasted),
    ),
    h("span.where.cut.dim", {}, facts.where),
    h("span.wishes", {}, ...(over ? [h("span.dim", {}, "Over")] : wishes(facts))),
  );
}

/** @param {Facts} facts */
function wishes({ id, kind, summary, silence, left, act }) {
  /**
   * @param {string} word
   * @param {Silence | null} wanted
   * @param {string} title
   */
  const wish = (word, wanted, title) =>
    h(
      "button.quiet",
      { key: word, title, "aria-label": `${word}: ${summary}`, onclick: () => act.silence(id, wanted) },
      word,
    );
  if (silence) {
    return [h("span.dim", {}, capitalised(silence), left && ` ${left}`), wish("Restore", null, "Show it again")];
  }
  return [
    kind === "TurnFinished" && wish("Seen", "seen", "Hide it until the next turn ends"),
    wish("Snooze", "snoozed", `Hide it for ${SNOOZE_MINUTES} minutes`),
    wish("Mute", "muted", "Hide it until you restore it"),
  ];
}
