// The shape, colour and word of every state.

import { SHAPES } from "../art/shapes.js";
import { age, dotted } from "./words.js";

/** @import { Colour } from "../art/palette.js" */
/** @import { Sprite } from "../art/sprite.js" */
/** @import { Activity, Alert, AlertKind, Batch, Connector, Host, Session, Stage, Wave, Weather } from "./world.js" */
/** @typedef {{shape: Sprite, colour: Colour, word: string, meaning: string}} Signal */

/** @type {(shape: Sprite, colour: Colour, word: string, meaning: string) => Signal} */
const signal = (shape, colour, word, meaning) => ({ shape, colour, word, meaning });

/** @type {Record<AlertKind, Signal>} */
export const ALERTS = {
  WorktreeContested: signal(SHAPES.triangle, "critical", "Contested", "Two sessions edit one worktree"),
  ContextRot: signal(SHAPES.octagon, "critical", "Rot", "Context is past its goal"),
  ConnectorDown: signal(SHAPES.cross, "critical", "Down", "An MCP server has stopped working"),
  AgentAwaitingInput: signal(SHAPES.bubble, "needs", "Waiting", "A question or approval is open"),
  AgentFailed: signal(SHAPES.bolt, "warning", "Failed", "A usage limit, sign-in or API error"),
  HandoffDue: signal(SHAPES.diamond, "warning", "Hand off", "Context is near its goal"),
  OrphanProcess: signal(SHAPES.square, "warning", "Orphan", "A process has outlived its session"),
  TurnFinished: signal(SHAPES.tick, "dim", "Finished", "A turn ended unseen"),
};

/** @type {Record<Activity, Signal>} */
export const ACTIVITIES = {
  awaiting_input: ALERTS.AgentAwaitingInput,
  working: signal(SHAPES.play, "fine", "Working", "In the middle of a turn"),
  idle: signal(SHAPES.pause, "dim", "Idle", "Ready for a prompt"),
  ended: signal(SHAPES.ring, "dim", "Ended", "Exited or cleared"),
  unknown: signal(SHAPES.hatch, "unknown", "Unknown", "The last reading is too old"),
};

export const RUNNING = signal(SHAPES.play, "fine", "Running", "At work in the background");

/** @type {Record<Connector["state"], Signal>} */
export const CONNECTORS = {
  up: signal(SHAPES.play, "fine", "Up", "Connected"),
  degraded: signal(SHAPES.bolt, "warning", "Degraded", "Connected, but failing"),
  down: ALERTS.ConnectorDown,
  unused: signal(SHAPES.pause, "dim", "Unused", "No running session has it"),
  unknown: signal(SHAPES.hatch, "unknown", "Unknown", "Nothing shows its state"),
};

/** @type {Record<Batch["state"], Signal>} */
export const BATCHES = {
  running: RUNNING,
  paused: signal(SHAPES.pause, "dim", "Paused", "Stopped part of the way"),
  finished: signal(SHAPES.tick, "dim", "Finished", "Every item is classified"),
};

/** @type {Record<Wave["state"], Signal>} */
export const WAVES = {
  waiting: signal(SHAPES.flag, "dim", "Waiting", "A wave has reports to come"),
  ready: signal(SHAPES.flag, "fine", "Ready", "All its reports are in, and it can be merged"),
  stopped: signal(SHAPES.flag, "warning", "Stopped", "By a lock or tennis, until it is reopened"),
  merged: signal(SHAPES.tick, "dim", "Merged", "Its reports were accepted"),
  superseded: signal(SHAPES.ring, "dim", "Superseded", "A later wave has taken its place"),
};

export const DENIED = signal(SHAPES.shield, "dim", "Denied", "A guard has just refused a call; the agent knows why");
// As in garrison/world/terms.py.
const DENIAL_SHOWS_MS = 120_000;

/** @type {Record<Host["link"], Signal>} */
export const LINKS = {
  connected: signal(SHAPES.play, "fine", "Connected", "Streaming as it happens, or read in batches"),
  connecting: signal(SHAPES.ring, "unknown", "Connecting", "Nothing is known of it yet"),
  lost: signal(SHAPES.hatch, "warning", "Lost", "Its fog shows who was there, and no figures"),
};

export const STALE = signal(SHAPES.hatch, "unknown", "Stale", "Heard, but with no fresh reading of some agents");

/** @type {Record<Stage, {colour: Colour, word: string, meaning: string}>} */
export const STAGES = {
  nimble: { colour: "fine", word: "Nimble", meaning: "Under half of the goal" },
  loaded: { colour: "loaded", word: "Loaded", meaning: "Under 80% of the goal" },
  handoff: { colour: "warning", word: "Hand off", meaning: "Up to the goal" },
  closeout: { colour: "warning", word: "Closeout", meaning: "Just past it, and wrapping up" },
  rot: { colour: "critical", word: "Rot", meaning: "Past the goal" },
  unknown: { colour: "unknown", word: "Unknown", meaning: "No verified number" },
};

/** @type {Record<Weather, string>} */
export const WEATHERS = {
  clear: "All is well",
  snow: "Nothing is going on",
  rain: "Something needs you",
  thunderstorm: "A working session is in trouble",
  fog: "What you see is out of date",
};

/** @type {Record<string, string>} */
const TOOLS = {
  read: "reading",
  edit: "editing",
  shell: "shell",
  test: "testing",
  web: "web",
  delegate: "delegating",
  plan: "planning",
  connector: "connector",
  ask: "asking",
  other: "other tool",
};

/**
 * A milder case of a kind keeps its shape, and loses its alarm.
 * @param {Alert} alert
 * @returns {Signal}
 */
export function alertSignal({ kind, severity }) {
  const usual = ALERTS[kind];
  if (severity === "notice") return { ...usual, colour: "dim" };
  return severity === "warning" && usual.colour === "critical" ? { ...usual, colour: "warning" } : usual;
}

/**
 * @param {Session} session
 * @param {number} now
 */
export function wasJustDenied({ denials: [latest] }, now) {
  return latest !== undefined && now - Date.parse(latest.last_at) < DENIAL_SHOWS_MS;
}

/**
 * What follows the word for a session's activity.
 * @param {Session} session
 * @param {number} now
 */
export function activityDetail({ activity, tool, waiting_for, waiting_since, last_record_at }, now) {
  if (activity === "working") return tool ? (TOOLS[tool] ?? tool) : "";
  if (activity === "awaiting_input") return dotted(waiting_since && age(waiting_since, now), waiting_for);
  return age(last_record_at, now);
}
