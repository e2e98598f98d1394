// Put badges and words on the screen, in device pixels, so that none overlaps another. Badges go first and are
// never hidden. Words follow by rank: a loser shifts once, and then hides.

import { box, grown, moved, overlap } from "../land/grid.js";
import { clamp, scaleFor } from "./camera.js";
import { Rank } from "./signs.js";
import { Space } from "./space.js";

/** @import { Facing } from "../../art/pawns.js" */
/** @import { Box } from "../land/grid.js" */
/** @import { Mark } from "../life/marks.js" */
/** @import { Screen } from "./camera.js" */
/** @import { Badge, Run, Sign } from "./signs.js" */

/** @typedef {(run: Run) => number} Measure Its width in device pixels. */
/** @typedef {{key: string, box: Box, mark: Mark, scale: number, pointing: Facing | null}} PlacedBadge */
/** @typedef {{key: string, box: Box, runs: (Run & {x: number})[]}} Label */

// In art pixels, with the rim and the outline.
export const BADGE_SIZE = 15;
const ARROW_ROOM = 6;
// In badges.
const BADGE_SHIFTS = [0, -1, 1, -2, 2, -3, 3, -4, 4];
// In CSS pixels.
const PLATE = { height: 17, padding: 4, space: 5 };
const SHORTEST_RUN = 6;
const GRAPHEMES = new Intl.Segmenter();

/**
 * @param {{badges: Badge[], signs: Sign[]}} wishes
 * @param {{view: Box, scale: number, screen: Screen, measure: Measure, reserved: Box[]}} lens
 * @returns {{badges: PlacedBadge[], labels: Label[]}}
 */
export function arrange(wishes, { view, scale, screen, measure, reserved }) {
  const [height, padding, space] = [PLATE.height, PLATE.padding, PLATE.space].map((css) =>
    Math.round(css * screen.ratio),
  );
  const whole = box(0, 0, screen.width, screen.height);
  const taken = new Space();
  for (const area of reserved) taken.take(area);
  const isFree = (/** @type {Box} */ area) => taken.isFree(area);
  /** @param {{x: number, y: number}} point */
  const onScreen = ({ x, y }) => box(Math.round((x - view.x) * scale), Math.round((y - view.y) * scale), 1, 1);

  const badgeScale = Math.max(scale, scaleFor(2, screen.ratio));
  const badges = wishes.badges.flatMap((badge) => {
    const { key, mark, wordFirst } = badge;
    const foot = onScreen(badge);
    const isInView = overlap(foot, whole);
    if (!isInView && !mark.urgent) return [];
    const own = isInView && mark.urgent ? badgeScale : isInView ? scale : scaleFor(2, screen.ratio);
    const size = BADGE_SIZE * own;
    const bounds = grown(whole, isInView ? 0 : -ARROW_ROOM * own);
    const wanted = inside(box(foot.x - (BADGE_SIZE >> 1) * own, foot.y - size, size, size), bounds);
    const pointing = isInView ? null : sideOf(foot, whole);
    const [across, down] = pointing === "north" || pointing === "south" ? [size, 0] : [0, size];
    const shifted = (/** @type {number} */ step) => inside(moved(wanted, { x: step * across, y: step * down }), bounds);
    const step = BADGE_SHIFTS.find((each) => isFree(shifted(each)));
    // An arrow with no room is left to the worse ones beside it.
    const area = step === undefined ? isInView && wanted : shifted(step);
    if (!area) return [];
    taken.take(area);
    return [{ key, box: area, mark, scale: own, pointing, wordFirst }];
  });

  /**
   * @param {Run[]} runs
   * @param {number} most
   */
  function set(runs, most) {
    let x = padding;
    const placed = shortened(runs, most - 2 * padding, space, measure).map((run) => {
      const start = x;
      x += measure(run) + space;
      return { text: run.text, colour: run.colour, bold: run.bold, x: start };
    });
    return { runs: placed, width: Math.ceil(x - space + padding) };
  }

  const words = badges
    .filter(({ pointing }) => !pointing)
    .map(({ key, mark, wordFirst, box: badge }) => {
      const { runs, width } = set([{ text: mark.word, colour: mark.colour, bold: mark.urgent }], screen.width);
      const y = badge.y + ((badge.height - height) >> 1);
      const options = [box(badge.x + badge.width, y, width, height), box(badge.x - width, y, width, height)];
      return {
        key,
        rank: mark.urgent ? Rank.alerted : Rank.rest,
        runs,
        options: wordFirst ? options.reverse() : options,
      };
    });
  const signs = wishes.signs.flatMap((sign) => {
    const { key, rank, side, walls } = sign;
    const at = onScreen(sign);
    if (!overlap(at, whole)) return [];
    const { runs, width } = set(sign.runs, Math.min(screen.width, (sign.width ?? Infinity) * scale));
    const y = at.y - { above: height, on: height >> 1, below: 0 }[side];
    const own = box(at.x - (width >> 1), y, width, height);
    const line = side === "below" ? height + 1 : -height - 1;
    if (!walls) return { key, rank, runs, options: [own, { ...own, y: y + line }] };
    const [across, down] = [Math.max(0, (walls.width * scale - width) >> 1), (walls.height - 6) * scale];
    const ends = [0, down].flatMap((dy) => [across, -across].map((dx) => moved(own, { x: dx, y: dy })));
    return { key, rank, runs, options: [own, ...ends] };
  });
  const labels = [...words, ...signs]
    .sort((a, b) => a.rank - b.rank)
    .flatMap(({ key, runs, options }) => {
      const area = options.map((option) => inside(option, whole)).find(isFree);
      if (area) taken.take(area);
      return area ? [{ key, box: area, runs }] : [];
    });
  return { badges, labels };
}

/**
 * Cut the last run in its middle until all fit. If too little of it would be left, it goes, unless it is alone.
 * @param {Run[]} runs
 * @param {number} most
 * @param {number} space
 * @param {Measure} measure
 * @returns {Run[]}
 */
export function shortened(runs, most, space, measure) {
  const [others, last] = [runs.slice(0, -1), runs[runs.length - 1]];
  const room = others.reduce((left, run) => left - measure(run) - space, most);
  if (measure(last) <= room) return runs;
  const letters = Array.from(GRAPHEMES.segment(last.text), ({ segment }) => segment);
  const fewest = others.length ? SHORTEST_RUN : 2;
  for (
    let kept = Math.min(letters.length - 1, Math.ceil((letters.length * room) / measure(last)));
    kept >= fewest;
    kept--
  ) {
    const text = [...letters.slice(0, Math.ceil(kept / 2)), "…", ...letters.slice(-Math.floor(kept / 2))].join("");
    if (measure({ ...last, text }) <= room) return [...others, { ...last, text }];
  }
  return others.length ? shortened(others, most, space, measure) : [{ ...last, text: "…" }];
}

/**
 * @param {Box} area
 * @param {Box} bounds
 */
function inside({ x, y, width, height }, bounds) {
  const [right, bottom] = [bounds.x + bounds.width - width, bounds.y + bounds.height - height];
  return box(clamp(x, bounds.x, right), clamp(y, bounds.y, bottom), width, height);
}

/**
 * @param {Box} point
 * @param {Box} whole
 * @returns {Facing}
 */
function sideOf({ x, y }, { width, height }) {
  const [across, down] = [Math.max(-x, x - width), Math.max(-y, y - height)];
  if (across > down) return x < 0 ? "west" : "east";
  return y < 0 ? "north" : "south";
}
