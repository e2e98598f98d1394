// What stands in the colony and either changes, or can have a pawn behind it.

import { SPARKS, frames } from "../../art/effects.js";
import { GATEHOUSE, MONUMENTS, UNLIT } from "../../art/gatehouse.js";
import { CONSOLES, GENERATORS, SMOKE } from "../../art/machines.js";
import { coatOf } from "../../art/pawns.js";
import { FURNITURE, HELD_ANVIL, SCREEN, SHELVED_BOOK } from "../../art/stations.js";
import { TILE, inPixels } from "../land/grid.js";
import { FOOTPRINTS, ROOM } from "../land/workshop.js";

/** @import { Station } from "../../core/posts.js" */
/** @import { District } from "../land/district.js" */
/** @import { Box, Point } from "../land/grid.js" */
/** @import { FREE_STANDING } from "../land/workshop.js" */
/** @import { Machine, Workshop } from "../life/tableau.js" */
/** @import { Pen } from "./pen.js" */
/** @typedef {{y: number, draw: () => void}} Upright It is drawn in the order of its foot. */

const FRAMES = frames(ROOM.width * TILE + 4, ROOM.height * TILE + 4);
const SHELF_SPACE = 4;

/**
 * The middle of a station's foot.
 * @param {Box} room
 * @param {Station} station
 * @returns {Point}
 */
export function footOf(room, station) {
  const { x, y, width, height } = FOOTPRINTS[station];
  return { x: room.x + x * TILE + ((width * TILE) >> 1), y: room.y + (y + height) * TILE - 2 };
}

/**
 * What shows on the furniture that is painted with the land.
 * @param {Pen} pen
 * @param {Workshop} workshop
 * @param {number} tick
 */
export function drawWallside(pen, { box, books, running, contest, critical }, tick) {
  const [shelf, terminal] = [footOf(box, "bookshelf"), footOf(box, "terminal")];
  for (let book = 0; book < Math.min(books, SHELF_SPACE); book++) {
    pen.place(SHELVED_BOOK, shelf.x - 4 + 2 * book, shelf.y - 21);
  }
  if (running) pen.place(SCREEN[(tick >> 2) % 2], terminal.x - 7, terminal.y - 21);
  if (contest) pen.place(FRAMES.striped, box.x - 2, box.y - 2, contest.colour);
  else if (critical) pen.place(FRAMES.plain, box.x - 2, box.y - 2, "critical");
}

/**
 * @param {Pen} pen
 * @param {Workshop} workshop
 * @param {typeof FREE_STANDING[number]} station
 * @returns {Upright & {area: Box}}
 */
export function furnitureOf(pen, { box, holder }, station) {
  const { x, y } = footOf(box, station);
  const sprite = station === "anvil" && holder ? HELD_ANVIL : FURNITURE[station];
  const area = { x: x - TILE, y: y - sprite.length, width: 2 * TILE, height: sprite.length };
  return { area, y: y - 3, draw: () => pen.stand(sprite, x, y, coatOf(holder ?? "other")) };
}

/**
 * @param {Pen} pen
 * @param {Workshop} workshop
 * @param {number} tick
 */
export function drawSparks(pen, { box, contest }, tick) {
  const { x, y } = footOf(box, "anvil");
  if (contest) pen.stand(SPARKS[tick % SPARKS.length], x, y - 14, "critical");
}

/**
 * @param {Pen} pen
 * @param {District} district
 * @param {{hasStreak: boolean, isDark: boolean}} state
 * @returns {Upright[]}
 */
export function landmarksOf(pen, { gatehouse, monument }, { hasStreak, isDark }) {
  const gate = inPixels(gatehouse);
  const gateFoot = gate.y + gate.height;
  const house = isDark ? UNLIT : GATEHOUSE;
  const landmarks = [{ y: gateFoot - 6, draw: () => pen.stand(house, gate.x + gate.width / 2, gateFoot + 2) }];
  if (!monument) return landmarks;
  const plinth = inPixels(monument);
  const [statue, foot] = [MONUMENTS[hasStreak ? "gilded" : "plain"], plinth.y + plinth.height + 8];
  return [...landmarks, { y: foot, draw: () => pen.stand(statue, plinth.x + plinth.width / 2, foot) }];
}

/**
 * @param {Pen} pen
 * @param {Machine} machine
 * @param {number} tick
 */
export function drawMachine(pen, { x, y, state }, tick) {
  pen.stand(state === "owned" || state === "orphan" ? GENERATORS[state] : CONSOLES[state], x, y);
  if (state !== "orphan") return;
  const drift = (tick >> 1) % 3;
  for (const [age, puff] of SMOKE.entries()) pen.stand(puff, x - 10 - 3 * age, y - 19 - 6 * age - 2 * drift);
}
