// Where each thing that can be selected is, in art pixels.

import { STATIONS } from "../../core/posts.js";
import { bayOf, keyOf } from "../../core/things.js";
import { around, box, contains, inPixels } from "../land/grid.js";
import { FOOTPRINTS } from "../land/workshop.js";

/** @import { Station } from "../../core/posts.js" */
/** @import { Box, Point } from "../land/grid.js" */
/** @import { Plan } from "../land/plan.js" */
/** @import { Walker } from "../life/crowd.js" */
/** @import { Tableau } from "../life/tableau.js" */

// Furniture rises this far above the tiles that it stands on.
const RISE = 6;

export class Targets {
  /** @type {Map<string, Box>} Back to front. */
  #fixed;
  #walkers;

  /**
   * @param {Tableau} tableau
   * @param {Plan} plan
   * @param {Map<string, Walker>} walkers They are found wherever they have walked to since.
   */
  constructor({ workshops, wards }, plan, walkers) {
    this.#walkers = walkers;
    this.#fixed = new Map();
    for (const { host, area, walls, gatehouse, monument, bays } of plan.districts) {
      if (walls.length) this.#fixed.set(keyOf("host", host), inPixels(area));
      if (monument) this.#fixed.set(keyOf("gatehouse"), inPixels(around([gatehouse, monument])));
      if (bays.length) this.#fixed.set(bayOf(host), inPixels(around(bays)));
    }
    for (const { room: id, box: room } of workshops) {
      this.#fixed.set(keyOf("room", id), room);
      for (const station of /** @type {Station[]} */ (Object.keys(STATIONS))) {
        const { x, y, width, height } = inPixels(FOOTPRINTS[station]);
        this.#fixed.set(keyOf(station, id), box(room.x + x, room.y + y - RISE, width, height + RISE));
      }
    }
    const machines = wards.flatMap((ward) => ward.machines);
    for (const machine of machines) this.#fixed.set(machine.key, standing(machine, 24, 24));
  }

  /** @param {string} key */
  get(key) {
    const walker = this.#walkers.get(key);
    if (!walker || walker.leaving) return this.#fixed.get(key);
    return walker.figure.parent ? standing(walker, 14, 17) : standing(walker, 16, 24);
  }

  /**
   * Where it will be once it has arrived.
   * @param {string} key
   */
  destination(key) {
    const walker = this.#walkers.get(key);
    return walker && !walker.leaving ? standing(walker.goal, 16, 24) : this.#fixed.get(key);
  }

  /** The faces of those who stand still, which no word should cover. */
  heads() {
    const still = [...this.#walkers.values()].filter(({ route }) => route.length === 0);
    return still.map(({ x, y, figure }) => (figure.parent ? box(x - 4, y - 14, 8, 8) : box(x - 6, y - 21, 12, 11)));
  }

  /**
   * The key of the frontmost.
   * @param {Point} point
   */
  at(point) {
    const figures = [...this.#walkers.values()].sort((a, b) => a.y - b.y).map(({ figure }) => figure.key);
    const isHit = (/** @type {Box | undefined} */ area) => area !== undefined && contains(area, point);
    return [...this.#fixed.keys(), ...figures].findLast((key) => isHit(this.get(key))) ?? null;
  }
}

/**
 * @param {Point} feet
 * @param {number} width
 * @param {number} height
 */
function standing({ x, y }, width, height) {
  return box(Math.round(x) - width / 2, Math.round(y) - height, width, height);
}
