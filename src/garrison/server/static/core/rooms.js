// Which rooms a World has: one for each worktree that anything stands in or holds.

import { placeName } from "./words.js";

/** @import { World } from "./world.js" */

/**
 * @typedef {object} Room
 * @property {string} worktree
 * @property {string} repository The worktree itself, if it belongs to none.
 * @property {string} name
 * @property {string | null} branch
 */

// Stands for the worktree of those whose own is not known.
export const NOWHERE = "";

/**
 * By worktree, in the order of their paths.
 * @param {World} world
 * @returns {Map<string, Room>}
 */
export function roomsOf({ sessions, leases, batches, alerts }) {
  const contests = alerts.filter(({ kind }) => kind === "WorktreeContested");
  /** @type {{worktree: string | null, repository?: string | null, branch?: string | null}[]} */
  const signs = [...sessions, ...leases, ...batches, ...contests];
  const worktrees = [...new Set(signs.map(({ worktree }) => worktree ?? NOWHERE))].sort();
  return new Map(
    worktrees.map((worktree) => {
      const own = signs.filter((sign) => sign.worktree === worktree);
      const repository = own.find((sign) => sign.repository)?.repository ?? worktree;
      const name = worktree === NOWHERE ? "Unknown worktree" : placeName(worktree, worktrees);
      return [worktree, { worktree, repository, name, branch: own.find((sign) => sign.branch)?.branch ?? null }];
    }),
  );
}
