// Who is on the map, and on which spot. A figure keeps its spot for as long as it stays at that station.

import { burdenOf } from "../../core/burdens.js";
import { isFiling, postOf } from "../../core/posts.js";
import { NOWHERE } from "../../core/rooms.js";
import { keyOf } from "../../core/things.js";
import { inPixels, moved } from "../land/grid.js";
import { SPOTS, TALLIES } from "../land/workshop.js";

/** @import { Batch, Outfit, Session, World } from "../../core/world.js" */
/** @import { Point } from "../land/grid.js" */
/** @import { Plan } from "../land/plan.js" */
/** @import { Place, Spot } from "../land/workshop.js" */
/** @import { Burden } from "../../core/burdens.js" */

/**
 * @typedef {object} Role
 * @property {string} key
 * @property {string} name
 * @property {string} worktree
 * @property {Place} place
 * @property {boolean} working
 * @property {string} vendor
 * @property {Burden | null} burden Null for a batch.
 * @property {number | null} [progress] A batch's, from 0 to 1.
 * @property {number | null} [tokens]
 * @property {Outfit | null} [outfit]
 * @property {string | null} [parent] Its key.
 * @property {boolean} [filing]
 * @property {boolean} [faded] It has ended, or nothing is known of it.
 */
/** @typedef {Role & {slot: number, spot: Spot}} Figure */
/** @typedef {Point & {worktree: string, keys: string[]}} Overflow Those with no spot. */

/**
 * @param {World} world
 * @param {Plan} plan
 * @param {string[]} wanted The keys of those who must be seen, the most wanted first.
 * @param {Figure[]} before
 * @returns {{figures: Figure[], overflows: Overflow[]}}
 */
export function cast(world, plan, wanted, before = []) {
  const roles = [
    ...world.sessions
      .filter((session) => isAbout(session, world) || wanted.includes(keyOf("session", session.id)))
      .map((session) => sessionRole(session, world)),
    ...world.batches.map(batchRole),
  ];
  const earlier = new Map(before.map((figure) => [figure.key, figure]));
  /** @param {Role} role */
  const heldBy = ({ key, worktree, place }) => {
    const figure = earlier.get(key);
    return figure?.worktree === worktree && figure.place === place ? figure.slot : -1;
  };
  /** @param {Role} role */
  const rankOf = (role) => {
    const claim = wanted.indexOf(role.key);
    const givesWay = Boolean(role.parent) || (role.progress !== undefined && !role.working);
    return claim >= 0 ? claim - wanted.length : 2 * Number(givesWay) + Number(heldBy(role) < 0);
  };

  const [figures, overflows] = [/** @type {Figure[]} */ ([]), /** @type {Overflow[]} */ ([])];
  for (const room of plan.rooms) {
    const inside = roles.filter(({ worktree }) => worktree === room.worktree);
    for (const place of new Set(inside.map((role) => role.place))) {
      const spots = SPOTS[place].map((spot) => moved(spot, inPixels(room)));
      const queue = inside.filter((role) => role.place === place).sort((a, b) => rankOf(a) - rankOf(b));
      const admitted = queue.slice(0, spots.length);
      const free = [...spots.keys()].filter((slot) => !admitted.some((role) => heldBy(role) === slot));
      for (const role of admitted) {
        const slot = heldBy(role) >= 0 ? heldBy(role) : /** @type {number} */ (free.shift());
        figures.push({ ...role, slot, spot: spots[slot] });
      }
      const keys = queue.slice(spots.length).map(({ key }) => key);
      if (keys.length) overflows.push({ ...moved(TALLIES[place], inPixels(room)), worktree: room.worktree, keys });
    }
  }
  return { figures, overflows };
}

/**
 * A session that has ended leaves, and a subagent does so as soon as it is done.
 * @param {Session} session
 * @param {World} world
 */
function isAbout(session, world) {
  if (session.parent_id) return session.activity !== "ended" && session.activity !== "idle";
  return session.activity !== "ended" || isFiling(session, world);
}

/**
 * @param {Session} session
 * @param {World} world
 * @returns {Role}
 */
function sessionRole(session, world) {
  const { id, name, vendor, activity, parent_id } = session;
  const { worktree, station: place } = postOf(session, world);
  const filing = isFiling(session, world);
  return {
    ...{ key: keyOf("session", id), name, vendor, worktree, place, filing },
    working: activity === "working",
    faded: !filing && (activity === "ended" || activity === "unknown"),
    burden: burdenOf(session),
    tokens: session.context_tokens,
    outfit: session.outfit ?? (parent_id ? "apprentice" : null),
    parent: parent_id && keyOf("session", parent_id),
  };
}

/**
 * @param {Batch} batch
 * @returns {Role}
 */
function batchRole({ id, name, worktree, state, done, total }) {
  return {
    ...{ key: keyOf("batch", id), name, vendor: "other", worktree: worktree ?? NOWHERE, place: "floor", burden: null },
    working: state === "running",
    progress: total ? done / total : null,
  };
}
