// The badge that each alert, open wave and fresh denial puts on the map. A thing wears only the worst of its own.

import { takeCensus } from "../../core/census.js";
import { roomOf } from "../../core/rooms.js";
import { ALERTS, DENIED, WAVES, alertSignal, wasJustDenied } from "../../core/signals.js";
import { keyOf, subjectOf } from "../../core/things.js";
import { age, tokens } from "../../core/words.js";

/** @import { Colour } from "../../art/palette.js" */
/** @import { Sprite } from "../../art/sprite.js" */
/** @import { Alert, World } from "../../core/world.js" */

/**
 * @typedef {object} Mark
 * @property {Sprite} shape
 * @property {Colour} colour
 * @property {string} word
 * @property {boolean} urgent False for a notice.
 * @property {boolean} pulses
 */

const BURDENS = [ALERTS.ContextRot.shape, ALERTS.HandoffDue.shape];

/**
 * By the key of what wears it, worst first. A contest is worn by the anvil, so its pawns can each wear another.
 * @param {World} world
 * @param {number} now
 * @returns {Map<string, Mark>}
 */
export function marksOf(world, now) {
  const marks = new Map();
  for (const alert of world.alerts) {
    const key = alert.kind === "WorktreeContested" ? keyOf("anvil", roomOf(alert)) : subjectOf(alert);
    // Rot and a due handoff show in the pawn's load, but a question has only its badge.
    const outranks = alert.kind === "AgentAwaitingInput" && BURDENS.includes(marks.get(key)?.shape);
    if (marks.has(key) && !outranks) continue;
    const { shape, colour, word } = alertSignal(alert);
    const [urgent, pulses] = [alert.severity !== "notice", alert.kind === "AgentAwaitingInput"];
    marks.set(key, { shape, colour, word: [word, measure(alert, world, now)].join(" ").trim(), urgent, pulses });
  }
  for (const [key, mark] of [...waveMarks(world), ...denialMarks(world, now)]) {
    if (!marks.has(key)) marks.set(key, mark);
  }
  return marks;
}

/**
 * An easel wears its room's most urgent open wave.
 * @param {World} world
 * @returns {[string, Mark][]}
 */
function waveMarks({ waves }) {
  return waves
    .filter(({ state }) => state !== "merged" && state !== "superseded")
    .map((wave) => {
      const [{ shape, colour }, urgent] = [WAVES[wave.state], wave.state === "stopped"];
      const word = `Wave ${wave.state === "waiting" ? `${wave.reported} of ${wave.assignments}` : wave.state}`;
      return [keyOf("easel", roomOf(wave)), { shape, colour, word, urgent, pulses: false }];
    });
}

/**
 * @param {World} world
 * @param {number} now
 * @returns {[string, Mark][]}
 */
function denialMarks({ sessions }, now) {
  const mark = { shape: DENIED.shape, colour: DENIED.colour, word: DENIED.word, urgent: false, pulses: false };
  return sessions.filter((session) => wasJustDenied(session, now)).map(({ id }) => [keyOf("session", id), mark]);
}

/**
 * @param {Alert} alert
 * @param {World} world
 * @param {number} now
 */
function measure({ kind, since, subagent, sessions }, world, now) {
  if (kind === "AgentAwaitingInput") return age(since, now);
  const count = kind === "ContextRot" ? takeCensus(world).sessions.get(subagent ?? sessions[0])?.context_tokens : null;
  return count ? tokens(count) : "";
}
