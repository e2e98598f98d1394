// All that stands on the land, in the order of its feet.

import { around, box, grown, inPixels } from "../land/grid.js";
import { FREE_STANDING } from "../land/workshop.js";
import { reachOf } from "../view/damage.js";
import { drawFigure, drawUnderfoot } from "./figures.js";
import { drawMachine, drawSparks, drawWallside, footOf, furnitureOf, landmarksOf } from "./fixtures.js";

/** @import { Box, Point } from "../land/grid.js" */
/** @import { Frame } from "./painter.js" */
/** @import { Pen } from "./pen.js" */
/** @typedef {{to: string, dots: Point[], bounds: Box}} Arc */

const VACANT_SHADE = 0.45;
const RELAY_DOT_GAP = 5;

/**
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {Arc[]} arcs
 * @param {(area: Box) => boolean} isWanted
 */
export function drawColony(pen, { layout, tableau, walkers, tick }, arcs, isWanted) {
  const workshops = tableau.workshops.filter((workshop) => isWanted(grown(workshop.box, 2)));
  for (const workshop of workshops) drawWallside(pen, workshop, tick);

  const uprights = [];
  for (const [place, district] of layout.plan.districts.entries()) {
    if (!isWanted(inPixels(grown(district.area, 2)))) continue;
    const ward = tableau.wards.at(place);
    for (const machine of ward?.machines ?? []) drawMachine(pen, machine, tick);
    const isDark = district.walls.length > 0 && Boolean(ward?.foggy);
    uprights.push(...landmarksOf(pen, district, { hasStreak: Boolean(tableau.streak), isDark }));
  }
  for (const workshop of workshops) {
    for (const station of FREE_STANDING) {
      const furniture = furnitureOf(pen, workshop, station);
      if (isWanted(furniture.area)) uprights.push(furniture);
    }
  }
  for (const walker of walkers.values()) {
    const parent = walkers.get(walker.figure.parent ?? "");
    if (!isWanted(parent ? around([walker, parent].map(reachOf)) : reachOf(walker))) continue;
    drawUnderfoot(pen, walker, parent, tableau.marks[walker.figure.key]);
    uprights.push({ y: walker.y, draw: () => drawFigure(pen, walker, tick) });
  }
  for (const { draw } of uprights.sort((a, b) => a.y - b.y)) draw();

  for (const workshop of workshops) {
    if (workshop.vacant) pen.fill(workshop.box, "ink", VACANT_SHADE);
    drawSparks(pen, workshop, tick);
  }
  for (const { dots } of arcs) {
    pen.dot(dots, "ink", 4);
    pen.dot(dots, "relay", 2);
  }
}

/**
 * Dots that run from the books to the head of whoever picked one up.
 * @param {Frame} frame
 * @returns {Arc[]}
 */
export function arcsOf({ tableau, walkers, tick }) {
  const workshops = new Map(tableau.workshops.map((workshop) => [workshop.room, workshop]));
  return tableau.relays.flatMap(({ room: id, to }) => {
    const [room, picker] = [workshops.get(id), walkers.get(to)];
    if (!room || !picker) return [];
    const shelf = footOf(room.box, "bookshelf");
    const start = { x: shelf.x, y: shelf.y - 12 };
    const [across, down] = [picker.x - start.x, picker.y - 22 - start.y];
    const length = Math.hypot(across, down);
    // It bows upwards, and sideways if the picker is straight below.
    const [sway, lift] = [Math.abs(across) < 24 ? 18 : 0, Math.min(40, 2 + length / 5)];
    const count = Math.ceil((length + lift + sway) / RELAY_DOT_GAP);
    const dots = Array.from({ length: count }, (_, dot) => {
      const share = (dot + (tick % 4) / 4) / count;
      const bow = 4 * share * (1 - share);
      return box(
        Math.round(start.x + across * share + sway * bow),
        Math.round(start.y + down * share - lift * bow),
        1,
        1,
      );
    });
    return [{ to, dots, bounds: grown(around(dots), 2) }];
  });
}

/**
 * @param {Pen} pen
 * @param {Box} area
 */
export function drawBrackets(pen, area) {
  // Wider than tall, to keep clear of a pawn's bar.
  const { x, y, width, height } = box(area.x - 4, area.y - 2, area.width + 8, area.height + 4);
  const [arm, weight] = width > 64 ? [12, 2] : [4, 1];
  const strokes = [0, 1].flatMap((right) =>
    [0, 1].flatMap((low) => [
      box(x + right * (width - arm), y + low * (height - weight), arm, weight),
      box(x + right * (width - weight), y + low * (height - arm), weight, arm),
    ]),
  );
  for (const stroke of strokes) pen.fill(grown(stroke, 1), "ink");
  for (const stroke of strokes) pen.fill(stroke, "white");
}
