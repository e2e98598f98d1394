// Where each session belongs just now: in which room, and at which station.

import { NOWHERE } from "./rooms.js";

/** @import { Outfit, Session, World } from "./world.js" */
/** @typedef {"anvil" | "bench" | "terminal" | "lectern" | "bookshelf" | "easel"} Station */
/** @typedef {{worktree: string, station: Station | "seat"}} Post */

/** @type {Record<Station, {word: string, meaning: string}>} */
export const STATIONS = {
  anvil: { word: "Anvil", meaning: "Editing; held by the lease" },
  bench: { word: "Research bench", meaning: "Reading, thinking, delegating" },
  terminal: { word: "Terminal", meaning: "Commands, tests, connectors" },
  lectern: { word: "Lectern", meaning: "Waiting for you" },
  bookshelf: { word: "Bookshelf", meaning: "Handoffs" },
  easel: { word: "Easel", meaning: "Plans" },
};

/** @type {Record<Outfit, {word: string, meaning: string, station: Station | null}>} */
export const OUTFITS = {
  inquisitor: { word: "Inquisitor", meaning: "Audits", station: "easel" },
  engineer: { word: "Engineer", meaning: "Architecture and review", station: "bench" },
  scout: { word: "Owl scout", meaning: "Search", station: "bookshelf" },
  apprentice: { word: "Apprentice", meaning: "Any other subagent, or a sprint's writer", station: null },
};

/** @type {Record<string, Station>} */
const TOOL_STATIONS = { edit: "anvil", shell: "terminal", test: "terminal", connector: "terminal", plan: "easel" };
// Long enough for the slowest walk to the shelf, and to be seen there.
const FILING_MS = 15_000;

/**
 * Trouble decides first, then the tool.
 * @param {Session} session
 * @param {World} world
 * @returns {Post}
 */
export function postOf(session, world) {
  const contest = world.alerts.find(
    ({ kind, sessions }) => kind === "WorktreeContested" && sessions.includes(session.id),
  );
  if (contest?.worktree) return { worktree: contest.worktree, station: "anvil" };
  const worktree = session.worktree ?? NOWHERE;
  if (session.activity === "awaiting_input") return { worktree, station: "lectern" };
  if (isFiling(session, world)) return { worktree, station: "bookshelf" };
  if (session.activity !== "working") return { worktree, station: "seat" };
  if (session.tool === "edit") return { worktree: lastEditedIn(session, world) ?? worktree, station: "anvil" };
  const own = session.outfit && OUTFITS[session.outfit].station;
  return { worktree, station: own ?? TOOL_STATIONS[session.tool ?? ""] ?? "bench" };
}

/**
 * It has only just made a clean handoff.
 * @param {Session} session
 * @param {World} world
 */
export function isFiling({ id }, { handoffs, now }) {
  return handoffs.some(
    ({ session, clean, at }) => session === id && clean && Date.parse(now) - Date.parse(at) < FILING_MS,
  );
}

/**
 * A session can edit outside its own worktree.
 * @param {Session} session
 * @param {World} world
 */
function lastEditedIn({ id }, { leases }) {
  const held = leases.filter(({ session }) => session === id);
  return held.sort((a, b) => Date.parse(b.expires_at) - Date.parse(a.expires_at))[0]?.worktree;
}
