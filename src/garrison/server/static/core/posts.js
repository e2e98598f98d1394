// Where each session belongs just now: in which room, and at which station.

import { groupBy } from "./groups.js";
import { roomOf } from "./rooms.js";

/** @import { Alert, Lease, Outfit, Session, World } from "./world.js" */
/** @typedef {"anvil" | "bench" | "terminal" | "lectern" | "bookshelf" | "easel"} Station */
/**
 * @typedef {object} Post
 * @property {Session} session
 * @property {string} room Its id.
 * @property {Station | "seat"} station
 * @property {boolean} filing It has only just made a clean handoff.
 */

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
 * By the session's id, in the World's order.
 * @param {World} world
 * @returns {Map<string, Post>}
 */
export function postsOf({ sessions, alerts, leases, handoffs, now }) {
  const contests = alerts.filter(({ kind, worktree }) => kind === "WorktreeContested" && worktree);
  // Backwards, so that a rival in two contests is left with the more urgent.
  const rivals = new Map(contests.toReversed().flatMap((contest) => contest.sessions.map((id) => [id, contest])));
  const held = groupBy(leases, ({ session }) => session);
  const fresh = handoffs.filter(({ clean, at }) => clean && Date.parse(now) - Date.parse(at) < FILING_MS);
  const filers = new Set(fresh.map(({ session }) => session));
  return new Map(
    sessions.map((session) => {
      const filing = filers.has(session.id);
      const place = placeOf(session, rivals.get(session.id), filing, held.get(session.id) ?? []);
      return [session.id, { session, filing, ...place }];
    }),
  );
}

/**
 * Trouble decides first, then the tool.
 * @param {Session} session
 * @param {Alert | undefined} contest
 * @param {boolean} filing
 * @param {Lease[]} leases Its own.
 * @returns {Pick<Post, "room" | "station">}
 */
function placeOf(session, contest, filing, leases) {
  if (contest) return { room: roomOf(contest), station: "anvil" };
  const room = roomOf(session);
  if (session.activity === "awaiting_input") return { room, station: "lectern" };
  if (filing) return { room, station: "bookshelf" };
  if (session.activity !== "working") return { room, station: "seat" };
  if (session.tool === "edit") {
    // A session can edit outside its own worktree.
    const [latest = session] = leases.toSorted((a, b) => Date.parse(b.expires_at) - Date.parse(a.expires_at));
    return { room: roomOf(latest), station: "anvil" };
  }
  const own = session.outfit && OUTFITS[session.outfit].station;
  return { room, station: own ?? TOOL_STATIONS[session.tool ?? ""] ?? "bench" };
}
