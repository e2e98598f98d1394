// One frame: the visible sections, what stands on them in the order of its feet, weather, badges and labels.

import { GROUNDS } from "../../art/palette.js";
import { box, contains, grown, overlap } from "../land/grid.js";
import { arrange } from "../view/labels.js";
import { badgesOf, signsOf } from "../view/signs.js";
import { drawFigure, drawUnderfoot } from "./figures.js";
import { drawMachine, drawSparks, drawWallside, footOf, furnitureOf, landmarksOf } from "./fixtures.js";
import { drawBadge, drawLabels, measurer } from "./lettering.js";
import { drawTint, drawVeils } from "./sky.js";

/** @import { Box, Point } from "../land/grid.js" */
/** @import { Sections } from "../land/sections.js" */
/** @import { Layout } from "../layout.js" */
/** @import { Walker } from "../life/crowd.js" */
/** @import { Tableau } from "../life/tableau.js" */
/** @import { Screen } from "../view/camera.js" */
/** @import { Lettering } from "../view/labels.js" */
/** @import { Targets } from "../view/targets.js" */
/** @import { Pen } from "./pen.js" */

/**
 * @typedef {object} Frame
 * @property {Layout} layout
 * @property {Sections<ImageBitmap>} sections
 * @property {Tableau} tableau
 * @property {Map<string, Walker>} walkers
 * @property {Targets} targets
 * @property {string | null} hovered
 * @property {Screen} screen
 * @property {Box} controls Where the buttons lie over the canvas.
 * @property {Box} view
 * @property {number} scale
 * @property {number} tick Counts the steps of every loop.
 * @property {boolean} reducedMotion
 */

const VACANT_SHADE = 0.45;
// No sprite reaches further than this from its feet.
const OVERHANG = 40;
const RELAY_DOT_GAP = 5;

/**
 * @param {Pen} pen
 * @param {Frame} frame
 * @returns {Lettering} Where the badges and labels came to be.
 */
export function drawFrame(pen, frame) {
  const { layout, tableau, targets, screen, view, scale, tick } = frame;
  const { context } = pen;
  pen.aim(view, scale);
  context.fillStyle = GROUNDS.grass[0];
  context.fillRect(view.x, view.y, view.width + 1, view.height + 1);
  for (const { picture, x, y } of frame.sections.within(view)) context.drawImage(picture, x, y);
  const sky = { weather: tableau.weather, land: layout.land };
  // A storm darkens the ground, and not those who cross it.
  if (sky.weather !== "fog") drawTint(context, sky);
  drawColony(pen, frame);
  if (sky.weather === "fog") drawTint(context, sky);
  if (!frame.reducedMotion) drawVeils(context, sky, tick);
  const selected = targets.get(tableau.selected ?? "");
  if (selected) drawBrackets(pen, selected);

  const signs = signsOf(tableau, layout.plan, targets, { zoom: scale / screen.ratio, hovered: frame.hovered });
  const lens = { view, scale, screen, measure: measurer(context, screen.ratio), reserved: [frame.controls] };
  const { badges, labels } = arrange({ badges: badgesOf(tableau, targets), signs }, lens);
  drawLabels(pen, labels, screen.ratio);
  for (const badge of badges) drawBadge(pen, badge, tick);
  return { badges, labels };
}

/**
 * @param {Pen} pen
 * @param {Frame} frame
 */
function drawColony(pen, { layout, tableau, walkers, view, tick }) {
  const near = grown(view, OVERHANG);
  const workshops = tableau.workshops.filter((workshop) => overlap(workshop.box, near));
  const seen = [...walkers.values()].filter((walker) => contains(near, walker));

  for (const workshop of workshops) drawWallside(pen, workshop, tick);
  for (const machine of tableau.machines) drawMachine(pen, machine, tick);
  for (const walker of seen) {
    drawUnderfoot(pen, walker, walkers.get(walker.figure.parent ?? ""), tableau.marks[walker.figure.key]);
  }
  const uprights = [
    ...landmarksOf(pen, layout.plan, Boolean(tableau.streak)),
    ...workshops.flatMap((workshop) => furnitureOf(pen, workshop)),
    ...seen.map((walker) => ({ y: walker.y, draw: () => drawFigure(pen, walker, tick) })),
  ];
  for (const { draw } of uprights.sort((a, b) => a.y - b.y)) draw();

  for (const workshop of workshops) {
    if (workshop.vacant) pen.fill(workshop.box, "ink", VACANT_SHADE);
    drawSparks(pen, workshop, tick);
  }
  for (const { worktree, to } of tableau.relays) {
    const [room, picker] = [tableau.workshops.find((workshop) => workshop.worktree === worktree), walkers.get(to)];
    if (room && picker) drawRelay(pen, footOf(room.box, "bookshelf"), picker, tick);
  }
}

/**
 * Dots that run along an arc, from the books to the head of whoever picked one up.
 * @param {Pen} pen
 * @param {Point} shelf
 * @param {Point} picker
 * @param {number} tick
 */
function drawRelay(pen, shelf, picker, tick) {
  const start = { x: shelf.x, y: shelf.y - 12 };
  const [across, down] = [picker.x - start.x, picker.y - 22 - start.y];
  const length = Math.hypot(across, down);
  // It bows upwards, and sideways if the picker is straight below.
  const [sway, lift] = [Math.abs(across) < 24 ? 18 : 0, Math.min(40, 2 + length / 5)];
  const count = Math.ceil((length + lift + sway) / RELAY_DOT_GAP);
  const points = Array.from({ length: count }, (_, dot) => {
    const share = (dot + (tick % 4) / 4) / count;
    const bow = 4 * share * (1 - share);
    return { x: start.x + across * share + sway * bow, y: start.y + down * share - lift * bow };
  });
  pen.dot(points, "ink", 4);
  pen.dot(points, "relay", 2);
}

/**
 * @param {Pen} pen
 * @param {Box} area
 */
function drawBrackets(pen, area) {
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
