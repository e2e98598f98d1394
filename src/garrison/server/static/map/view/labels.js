// Put badges and words on the screen, in device pixels, so that none overlaps another. Badges go first, and shift
// as far as they must. Words follow by rank: a loser makes one small shift, or hides.

import { box } from "../land/grid.js";
import { scaleFor } from "./camera.js";
import { Rank } from "./signs.js";
import { Space } from "./space.js";
import { typeset } from "./typeset.js";

/** @import { Facing } from "../../art/pawns.js" */
/** @import { Box, Point } from "../land/grid.js" */
/** @import { Screen } from "./camera.js" */
/** @import { Badge, Sign } from "./signs.js" */
/** @import { Measure, Plate } from "./typeset.js" */

/** @typedef {{view: Box, scale: number, screen: Screen, measure: Measure, reserved: Box[]}} Lens */
/** @typedef {{badge: Badge, box: Box, scale: number, pointing: Facing | null}} PlacedBadge */
/** @typedef {{key: string, box: Box, plate: Plate}} Label */
/** @typedef {{badges: PlacedBadge[], labels: Label[]}} Lettering */
/** @typedef {{key: string, rank: number, plate: Plate, corners: number[]}} Bid */

// In art pixels, with the rim and the outline.
export const BADGE_SIZE = 15;
// What its arrow or its glow can take beyond that.
export const BADGE_MARGIN = 6;
const SOUTH_WALL_INSET = 6;
// Of its own width: a name that shifts by this is still under its pawn.
const ASIDE = 0.35;
// Of the way to either end of its wall.
const BOARD_SHIFTS = [0, -0.5, 0.5, -1, 1];
// In badges.
const BADGE_SHIFTS = [0, -1, 1, -2, 2, -3, 3, -4, 4];

/**
 * @param {{badges: Badge[], signs: Sign[], heads?: Box[]}} wishes Only a selected word may cover a head.
 * @param {Lens} lens
 * @returns {Lettering}
 */
export function arrange(wishes, lens) {
  const space = new Space(lens.screen);
  for (const area of lens.reserved) space.take(area);
  const badges = wishes.badges.map((badge) => placeBadge(badge, space, lens)).filter((badge) => badge !== null);
  const bids = [
    ...badges.filter(({ pointing }) => !pointing).map((badge) => wordOf(badge, lens)),
    ...wishes.signs.filter((sign) => !sideOf(sign, lens.view)).map((sign) => bidOf(sign, lens)),
  ];
  /** @type {Label[]} */
  const labels = [];
  /** @param {Bid} bid */
  function grant({ key, plate, corners }) {
    const area = space.claim(corners, plate.width, plate.height);
    if (area) labels.push({ key, box: area, plate });
  }
  bids.filter(({ rank }) => rank === Rank.selected).forEach(grant);
  const { view, scale } = lens;
  for (const { x, y, width, height } of wishes.heads ?? []) {
    space.take(box((x - view.x) * scale, (y - view.y) * scale, width * scale, height * scale));
  }
  bids
    .filter(({ rank }) => rank !== Rank.selected)
    .sort((a, b) => a.rank - b.rank)
    .forEach(grant);
  return { badges, labels };
}

/**
 * One that is off the screen waits at its edge, with an arrow.
 * @param {Badge} badge
 * @param {Space} space
 * @param {Lens} lens
 * @returns {PlacedBadge | null}
 */
function placeBadge(badge, space, { view, scale: usual, screen }) {
  const pointing = sideOf(badge, view);
  if (pointing && !badge.mark.urgent) return null;
  const least = badge.mark.urgent ? scaleFor(2, screen.ratio) : usual;
  const scale = pointing ? least : Math.max(usual, least);
  const size = BADGE_SIZE * scale;
  const x = Math.round((badge.x - view.x) * usual) - (BADGE_SIZE >> 1) * scale;
  const y = Math.round((badge.y - view.y) * usual) - size;
  const isSideways = pointing === "north" || pointing === "south";
  for (const step of BADGE_SHIFTS) {
    const corner = isSideways ? [x + step * size, y] : [x, y + step * size];
    const area = space.claim(corner, size, size, pointing ? BADGE_MARGIN * scale : 0);
    if (area) return { badge, box: area, scale, pointing };
  }
  // An arrow with no room is left to the worse ones beside it.
  return pointing ? null : { badge, box: box(x, y, size, size), scale, pointing };
}

/**
 * @param {PlacedBadge} placed
 * @param {Lens} lens
 * @returns {Bid}
 */
function wordOf({ badge: { key, mark, wordFirst }, box: area }, { screen, measure }) {
  const plate = typeset(
    [{ text: mark.word, colour: mark.colour, bold: mark.urgent }],
    screen.width,
    measure,
    screen.ratio,
  );
  const y = area.y + ((area.height - plate.height) >> 1);
  const before = area.x - plate.width;
  const after = area.x + area.width;
  const corners = wordFirst ? [before, y, after, y] : [after, y, before, y];
  return { key, rank: mark.urgent ? Rank.alerted : Rank.rest, plate, corners };
}

/**
 * @param {Sign} sign
 * @param {Lens} lens
 * @returns {Bid}
 */
function bidOf(sign, { view, scale, screen, measure }) {
  const { key, rank, side, walls } = sign;
  const most = Math.min(screen.width, (sign.width ?? Infinity) * scale);
  const plate = typeset(sign.runs, most, measure, screen.ratio, sign.board);
  const rise = side === "below" ? 0 : side === "on" ? plate.height >> 1 : plate.height;
  const x = Math.round((sign.x - view.x) * scale) - (plate.width >> 1);
  const y = Math.round((sign.y - view.y) * scale) - rise;
  if (sign.board) {
    // It gives way to badges and buttons, but a district must not go nameless.
    const along = BOARD_SHIFTS.map((share) => x + Math.round((share * (most - plate.width)) / 2));
    const corners = [0, 1, 2].flatMap((line) => along.flatMap((at) => [at, y + line * plate.height]));
    return { key, rank, plate, corners };
  }
  if (!walls) {
    const [aside, line] = [Math.round(plate.width * ASIDE), (side === "below" ? 1 : -1) * (plate.height + 1)];
    return { key, rank, plate, corners: [x, y, x - aside, y, x + aside, y, x, y + line] };
  }
  const slack = Math.max(0, (walls.width * scale - plate.width) >> 1);
  const south = y + (walls.height - SOUTH_WALL_INSET) * scale;
  return { key, rank, plate, corners: [x, y, x + slack, y, x - slack, y, x + slack, south, x - slack, south] };
}

/**
 * Which way a point lies from the view; null if it is in it.
 * @param {Point} point
 * @param {Box} view
 * @returns {Facing | null}
 */
function sideOf({ x, y }, view) {
  const across = Math.max(view.x - x, x - view.x - view.width);
  const down = Math.max(view.y - y, y - view.y - view.height);
  if (across <= 0 && down <= 0) return null;
  if (across > down) return x < view.x ? "west" : "east";
  return y < view.y ? "north" : "south";
}
