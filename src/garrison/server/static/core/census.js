// A World's cross-references. They are worked out once for each World, however many rows and seconds use them.

import { postOf } from "./posts.js";
import { roomsOf } from "./rooms.js";
import { placeName } from "./words.js";

/** @import { Post, Station } from "./posts.js" */
/** @import { Alert, Session, World } from "./world.js" */
/** @typedef {ReturnType<typeof takeCensus>} Census */
/** @typedef {{session: Session, station: Post["station"]}} Occupant */

/** @param {World} world */
export function takeCensus(world) {
  const sessions = new Map(world.sessions.map((session) => [session.id, session]));
  const rooms = roomsOf(world);
  // An orphan or a connector names the sessions that it touches, but is not their state.
  const own = world.alerts.filter(({ severity, subject }) => severity !== "notice" && !subject);
  const troubles = grouped(own.flatMap((alert) => alert.sessions.map((id) => /** @type {const} */ ([id, alert]))));
  /** @type {Map<string, Occupant[]> | undefined} */
  let occupants;

  /** @param {string} worktree */
  function occupantsOf(worktree) {
    occupants ??= grouped(
      world.sessions.map((session) => {
        const post = postOf(session, world);
        return [post.worktree, { session, station: post.station }];
      }),
    );
    return occupants.get(worktree) ?? [];
  }

  return {
    sessions,
    rooms,
    occupantsOf,
    /** @type {(worktree: string, station: Station) => Session[]} */
    standingAt: (worktree, station) =>
      occupantsOf(worktree).flatMap((occupant) => (occupant.station === station ? [occupant.session] : [])),
    /**
     * A session that has left the World is known only by its id.
     * @param {string} id
     */
    nameOf: (id) => sessions.get(id)?.name ?? id.slice(0, 8),
    /** @param {string} worktree */
    place: (worktree) => rooms.get(worktree)?.name ?? placeName(worktree, rooms.keys()),
    /**
     * The alerts that a session itself has raised, worst first.
     * @param {string} id
     */
    troublesOf: (id) => troubles.get(id) ?? [],
  };
}

/**
 * Those raised in a room or by anyone who stands in it.
 * @param {Alert[]} alerts
 * @param {string} worktree
 * @param {Census} census
 */
export function alertsIn(alerts, worktree, census) {
  const here = new Set(census.occupantsOf(worktree).map(({ session }) => session.id));
  return alerts.filter(
    (alert) => alert.worktree === worktree || (!alert.subject && alert.sessions.some((id) => here.has(id))),
  );
}

/**
 * @template T
 * @param {(readonly [string, T])[]} pairs
 */
function grouped(pairs) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const [key, value] of pairs) groups.set(key, [...(groups.get(key) ?? []), value]);
  return groups;
}
