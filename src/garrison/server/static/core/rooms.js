// Which rooms a World has: one for each worktree, on each host, that anything stands in or holds.

import { groupBy } from "./groups.js";
import { LOCAL } from "./hosts.js";
import { placeNamer } from "./words.js";

/** @import { World } from "./world.js" */
/** @typedef {{host: string, worktree: string | null}} Placed */

/**
 * @typedef {object} Room
 * @property {string} id
 * @property {string} host
 * @property {string} worktree
 * @property {string} repository The worktree itself, if it belongs to none.
 * @property {string} name No other room on its host has it.
 * @property {string | null} branch
 */

// Stands for the worktree of those whose own is not known.
export const NOWHERE = "";

/**
 * The id of the room that a thing belongs in. Equal paths on two hosts are two rooms.
 * @param {Placed} thing
 */
export function roomOf({ host, worktree }) {
  // A worktree's path is absolute and a host's name has no space, so no two places can spell the same id.
  return (host === LOCAL ? "" : `@${host} `) + (worktree ?? NOWHERE);
}

/**
 * The other way round, for a room that may have left the World.
 * @param {string} room
 */
export function locate(room) {
  const [, host = LOCAL, worktree = room] = /^@(\S+) (.*)$/s.exec(room) ?? [];
  return { host, worktree };
}

/**
 * Not so a thing with no worktree, which belongs to its whole host.
 * @param {Placed} thing
 * @param {string} room
 */
export function isIn(thing, room) {
  return thing.worktree !== null && roomOf(thing) === room;
}

/**
 * By id, in the order of their hosts and paths.
 * @param {World} world
 * @returns {Map<string, Room>}
 */
export function roomsOf({ sessions, leases, batches, alerts }) {
  const contests = alerts.filter(({ kind }) => kind === "WorktreeContested");
  /** @type {(Placed & {repository?: string | null, branch?: string | null})[]} */
  const signs = [...sessions, ...leases, ...batches, ...contests];
  const rooms = [...groupBy(signs, ({ host }) => host)].flatMap(([host, onHost]) => {
    const worktrees = groupBy(onHost, ({ worktree }) => worktree ?? NOWHERE);
    const nameOf = roomNamer(worktrees.keys());
    return [...worktrees].map(([worktree, all]) => {
      const own = all.filter((sign) => sign.worktree !== null);
      return {
        ...{ id: roomOf({ host, worktree }), host, worktree, name: nameOf(worktree) },
        repository: own.find((sign) => sign.repository)?.repository ?? worktree,
        branch: own.find((sign) => sign.branch)?.branch ?? null,
      };
    });
  });
  return new Map(rooms.sort((a, b) => (a.id < b.id ? -1 : 1)).map((room) => [room.id, room]));
}

/** @param {Iterable<string>} worktrees Those of one host. */
export function roomNamer(worktrees) {
  const nameOf = placeNamer(worktrees);
  return (/** @type {string} */ worktree) => (worktree === NOWHERE ? "Unknown worktree" : nameOf(worktree));
}
