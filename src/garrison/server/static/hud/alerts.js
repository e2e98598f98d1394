import { alertSignal } from "../core/signals.js";
import { age, capitalised, duration, tokens, within } from "../core/words.js";
import { findSession, nameOf } from "../core/world.js";
import { SNOOZE_MINUTES } from "../link/api.js";
import { h } from "./dom.js";
import { icon, toned } from "./marks.js";

/** @import { AlertRow } from "../core/holding.js" */
/** @import { Alert, Silence, World } from "../core/world.js" */
/** @import { Scene } from "./scene.js" */

/** @type {Record<string, string>} */
const REASONS = { usage_limit: "usage limit", sign_in_expired: "sign-in expired", api_error: "API error" };

/**
 * @param {Scene} scene
 * @param {AlertRow[]} rows
 * @param {boolean} foggy
 */
export function alerts(scene, rows, foggy) {
  const { world, act, failure } = scene;
  const silenced = world.silenced_alerts;
  const toggle = { onclick: act.toggleSilenced, "aria-expanded": scene.showSilenced };
  const unlisted = silenced.filter(({ id }) => !rows.some(({ alert }) => alert.id === id));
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
      rows.length > 0 && h("ul.raised", {}, ...rows.map((entry) => row(entry, scene))),
      rows.length === 0 && h("p.calm.dim", {}, foggy ? "Alerts may be missing." : "Nothing needs you."),
      scene.showSilenced &&
        h("ul.silenced", { "aria-label": "Silenced" }, ...unlisted.map((alert) => row({ alert, over: false }, scene))),
    ),
    failure &&
      h("p.failure", { role: "alert" }, failure, h("button.quiet", { onclick: act.dismissFailure }, "Dismiss")),
  ];
}

/**
 * @param {AlertRow} entry
 * @param {Scene} scene
 */
function row({ alert, over }, scene) {
  const { world, now, act, selected } = scene;
  const signal = alertSignal(alert);
  const quiet = over || alert.silence !== null;
  const where = [alert.worktree && scene.place(alert.worktree), detail(alert, world)].filter(Boolean).join(" · ");
  return h(
    "li.alert",
    {
      key: alert.id,
      vars: toned(quiet ? "dim" : signal.colour),
      "data-kind": alert.kind,
      "data-severity": quiet ? "quiet" : alert.severity,
      "data-selected": selected !== null && alert.sessions.includes(selected),
    },
    h(
      "button.choose",
      { onclick: () => act.choose(alert), title: alert.summary },
      icon(quiet ? { ...signal, colour: "dim" } : signal),
      h("span.word", {}, signal.word),
      h("span.who.cut", {}, alert.sessions.map((id) => nameOf(world, id)).join(alert.subagent ? " › " : ", ")),
      h("span.age.dim", {}, age(alert.since, now)),
    ),
    h("span.where.cut.dim", {}, where),
    h("span.wishes", {}, ...(over ? [h("span.dim", {}, "Over")] : wishes(alert, scene))),
  );
}

/**
 * @param {Alert} alert
 * @param {World} world
 */
function detail({ kind, reason, files, worktree, sessions }, world) {
  if (reason) return REASONS[reason] ?? reason;
  if (files.length) return files.length === 1 ? within(files[0], worktree) : `${files.length} files`;
  const count = findSession(world, sessions[0])?.context_tokens;
  return count && (kind === "ContextRot" || kind === "HandoffDue") ? tokens(count) : "";
}

/**
 * @param {Alert} alert
 * @param {Scene} scene
 */
function wishes(alert, { act, now }) {
  /**
   * @param {string} word
   * @param {Silence | null} silence
   * @param {string} title
   */
  const wish = (word, silence, title) =>
    h(
      "button.quiet",
      { key: word, title, "aria-label": `${word}: ${alert.summary}`, onclick: () => act.silence(alert, silence) },
      word,
    );
  if (alert.silence) {
    const left = alert.snoozed_until ? ` ${duration(Date.parse(alert.snoozed_until) - now)}` : "";
    return [h("span.dim", {}, capitalised(alert.silence) + left), wish("Restore", null, "Show it again")];
  }
  return [
    alert.kind === "TurnFinished" && wish("Seen", "seen", "Hide it until the next turn ends"),
    wish("Snooze", "snoozed", `Hide it for ${SNOOZE_MINUTES} minutes`),
    wish("Mute", "muted", "Hide it until you restore it"),
  ];
}
