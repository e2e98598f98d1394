// Where each figure is just now, on its way to where it belongs.

import { TILE, tileOf } from "../land/grid.js";
import { findPath } from "../land/paths.js";

/** @import { Facing } from "../../art/pawns.js" */
/** @import { Land, Point } from "../land/grid.js" */
/** @import { Layout } from "../layout.js" */
/** @import { Figure } from "./cast.js" */
/** @import { Tableau } from "./tableau.js" */

/**
 * @typedef {object} Walker In art pixels.
 * @property {Figure} figure
 * @property {number} x
 * @property {number} y
 * @property {Facing} facing
 * @property {Point} goal
 * @property {Point[]} route What is left of it.
 * @property {number} speed A millisecond.
 * @property {boolean} leaving
 */

const STROLL = (4.5 * TILE) / 1000;
// The picture must not lag the facts, so a long way is walked faster.
const LONGEST_WALK_MS = 2000;

export class Crowd {
  /** @type {Map<string, Walker>} */
  walkers = new Map();
  /** @type {Land | null} */
  #land = null;
  /** @type {Set<string>} Those who had no spot last time. */
  #counted = new Set();

  get isWalking() {
    for (const { route } of this.walkers.values()) if (route.length) return true;
    return false;
  }

  /**
   * Send everyone to their spots. A session comes and goes by its host's gate, and a subagent starts from its parent.
   * @param {Tableau} tableau
   * @param {Layout} layout
   * @param {boolean} jump Nobody walks.
   * @param {Set<string>} still The hosts on which nobody does.
   */
  direct({ figures, overflows, marks }, { land, plan }, jump, still = new Set()) {
    const gates = new Map(plan.districts.map(({ host, entrance }) => [host, feetIn(entrance)]));
    const isNewLand = land !== this.#land;
    this.#land = land;
    /** @type {(walker: Walker, goal: Point) => void} */
    const send = (walker, goal) => {
      const isNewGoal = goal.x !== walker.goal.x || goal.y !== walker.goal.y;
      walker.goal = goal;
      if (jump || still.has(walker.figure.host)) walker.route = [];
      else if (isNewGoal || (isNewLand && walker.route.length)) setOut(walker, land);
      if (!walker.route.length) this.#arrive(walker);
    };

    const counted = new Set(overflows.flatMap(({ keys }) => keys));
    const staying = new Set(figures.map(({ key }) => key));
    for (const [key, walker] of this.walkers) {
      if (staying.has(key)) continue;
      walker.leaving = true;
      const gate = gates.get(walker.figure.host);
      if (!gate || walker.figure.parent || counted.has(key)) this.walkers.delete(key);
      else send(walker, gate);
    }
    for (const figure of figures) {
      const parent = this.walkers.get(figure.parent ?? "");
      // Trouble is where it is at once, and one who was only counted has been in the room all along.
      const isThere = figure.faded || marks[figure.key]?.urgent || this.#counted.has(figure.key);
      const origin = figure.parent ? parent?.route.length === 0 && parent : gates.get(figure.host);
      const start = (!isThere && origin) || figure.spot;
      const walker = this.walkers.get(figure.key) ?? newcomer(figure, start);
      this.walkers.set(figure.key, Object.assign(walker, { figure, leaving: false }));
      send(walker, figure.spot);
    }
    this.#counted = counted;
  }

  /** @param {number} elapsedMs */
  advance(elapsedMs) {
    for (const walker of this.walkers.values()) {
      if (!walker.route.length) continue;
      let stride = elapsedMs * walker.speed * (walker.figure.burden?.pace ?? 1);
      while (stride > 0 && walker.route.length) {
        const [across, down] = [walker.route[0].x - walker.x, walker.route[0].y - walker.y];
        const distance = Math.hypot(across, down);
        const share = Math.min(1, stride / distance);
        walker.x += across * share;
        walker.y += down * share;
        if (distance > 0) walker.facing = facingAlong(across, down);
        if (share === 1) walker.route.shift();
        stride -= distance;
      }
      if (!walker.route.length) this.#arrive(walker);
    }
  }

  /** @param {Walker} walker */
  #arrive(walker) {
    if (walker.leaving) this.walkers.delete(walker.figure.key);
    else Object.assign(walker, walker.figure.spot);
  }
}

/**
 * @param {Figure} figure
 * @param {Point} start
 * @returns {Walker}
 */
function newcomer(figure, { x, y }) {
  return { figure, x, y, goal: { x, y }, facing: "north", route: [], speed: STROLL, leaving: false };
}

/**
 * With no way there, as when its room has gone from under it, it is given no route.
 * @param {Walker} walker
 * @param {Land} land
 */
function setOut(walker, land) {
  const path = findPath(land, tileOf(walker), tileOf(walker.goal));
  walker.route = path ? [...path.slice(1, -1).map(feetIn), walker.goal] : [];
  const length = walker.route.reduce((sum, next, place) => {
    const last = walker.route[place - 1] ?? walker;
    return sum + Math.hypot(next.x - last.x, next.y - last.y);
  }, 0);
  walker.speed = Math.max(STROLL, length / LONGEST_WALK_MS);
}

/** @param {Point} tile */
function feetIn({ x, y }) {
  return { x: x * TILE + TILE / 2, y: y * TILE + (TILE * 3) / 4 };
}

/**
 * @param {number} across
 * @param {number} down
 * @returns {Facing}
 */
function facingAlong(across, down) {
  if (Math.abs(across) >= Math.abs(down) * 0.8) return across > 0 ? "east" : "west";
  return down > 0 ? "south" : "north";
}
