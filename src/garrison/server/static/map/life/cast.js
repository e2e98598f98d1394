// Who is on the map, and on which spot. A figure keeps its spot for as long as it stays at that station.

import { burdenOf } from "../../core/burdens.js";
import { takeCensus } from "../../core/census.js";
import { groupBy } from "../../core/groups.js";
import { roomOf } from "../../core/rooms.js";
import { keyOf } from "../../core/things.js";
import { inPixels, moved } from "../land/grid.js";
import { SPOTS, TALLIES } from "../land/workshop.js";

/** @import { Batch, Outfit, World } from "../../core/world.js" */
/** @import { Post } from "../../core/posts.js" */
/** @import { Point } from "../land/grid.js" */
/** @import { Plan } from "../land/plan.js" */
/** @import { Place, Spot } from "../land/workshop.js" */
/** @import { Burden } from "../../core/burdens.js" */

/**
 * @typedef {object} Role
 * @property {string} key
 * @property {string} name
 * @property {string} host
 * @property {string} room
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
/** @typedef {Point & {room: string, keys: string[]}} Overflow Those with no spot. */

/**
 * @param {World} world
 * @param {Plan} plan
 * @param {Map<string, number>} wanted By the key of each who must be seen, a rank below 0. The lowest is most wanted.
 * @param {Figure[]} before
 * @returns {{figures: Figure[], overflows: Overflow[]}}
 */
export function cast(world, plan, wanted, before = []) {
  const roles = [
    ...[...takeCensus(world).posts.values()]
      .filter((post) => isAbout(post) || wanted.has(keyOf("session", post.session.id)))
      .map(sessionRole),
    ...world.batches.map(batchRole),
  ];
  const earlier = new Map(before.map((figure) => [figure.key, figure]));
  /** @param {Role} role */
  const heldBy = ({ key, room, place }) => {
    const figure = earlier.get(key);
    return figure?.room === room && figure.place === place ? figure.slot : -1;
  };
  /** @param {Role} role */
  const rankOf = (role) => {
    const givesWay = Boolean(role.parent) || (role.progress !== undefined && !role.working);
    return wanted.get(role.key) ?? 2 * Number(givesWay) + Number(heldBy(role) < 0);
  };

  const [figures, overflows] = [/** @type {Figure[]} */ ([]), /** @type {Overflow[]} */ ([])];
  const inside = groupBy(roles, ({ room }) => room);
  for (const room of plan.rooms) {
    for (const [place, queue] of groupBy(inside.get(room.id) ?? [], (role) => role.place)) {
      const spots = SPOTS[place].map((spot) => moved(spot, inPixels(room)));
      queue.sort((a, b) => rankOf(a) - rankOf(b));
      const admitted = queue.slice(0, spots.length);
      const free = [...spots.keys()].filter((slot) => !admitted.some((role) => heldBy(role) === slot));
      for (const role of admitted) {
        const slot = heldBy(role) >= 0 ? heldBy(role) : /** @type {number} */ (free.shift());
        figures.push({ ...role, slot, spot: spots[slot] });
      }
      const keys = queue.slice(spots.length).map(({ key }) => key);
      if (keys.length) overflows.push({ ...moved(TALLIES[place], inPixels(room)), room: room.id, keys });
    }
  }
  return { figures, overflows };
}

/**
 * A session that has ended leaves, and a subagent does so as soon as it is done.
 * @param {Post} post
 */
function isAbout({ session, filing }) {
  if (session.parent_id) return session.activity !== "ended" && session.activity !== "idle";
  return session.activity !== "ended" || filing;
}

/**
 * @param {Post} post
 * @returns {Role}
 */
function sessionRole({ session, room, station, filing }) {
  const { id, name, vendor, host, activity, parent_id } = session;
  return {
    key: keyOf("session", id),
    name,
    vendor,
    host,
    room,
    place: station,
    filing,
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
function batchRole(batch) {
  const { id, name, host, state, done, total } = batch;
  return {
    ...{ key: keyOf("batch", id), name, vendor: "other", host, room: roomOf(batch), place: "floor", burden: null },
    working: state === "running",
    progress: total ? done / total : null,
  };
}
