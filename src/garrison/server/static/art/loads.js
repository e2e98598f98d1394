// What a pawn carries: its context, and the tool of the moment.

import { drawn, mirrored, outlined, oval, remembered, stacked } from "./compose.js";
import { rows } from "./sprite.js";

/** @import { Part } from "./compose.js" */

const SCROLL = outlined(
  rows`
    .TTpprppp.
    pwqpprpppq
    .qqqqrqqq.`,
  "u",
);

const RACK = rows`
  yWWWWWWWWw
  .w......w.`;

/** A stack on a rack, which leans as it grows. */
export const scrolls = remembered((/** @type {number} */ count) => {
  const leans = [2, 1, 2, 1, 0, 1].slice(0, count);
  /** @type {Part[]} */
  const parts = leans.map((lean, level) => [SCROLL, lean, 4 * (count - 1 - level)]);
  return outlined(stacked(14, 4 * count + 2, [RACK, 3, 4 * count], ...parts));
});

/** Eight scrolls, roped round a heap of loose paper. */
export const BOULDER = outlined(
  stacked(
    26,
    23,
    [oval(26, 23, "w"), 0, 0],
    [oval(24, 20, "q"), 0, 0],
    ...[
      [7, 0],
      [1, 4],
      [12, 5],
      [0, 8],
      [14, 9],
      [2, 13],
      [12, 13],
      [7, 17],
    ].map(([x, y]) => /** @type {Part} */ ([SCROLL, x, y])),
    [drawn(26, 23, (x, y) => (Math.abs(x - 12 + (y - 11) / 4) < 1 ? "wu"[(x + y) % 2] : ".")), 0, 0],
  ),
);

export const SATCHEL = outlined(rows`
  .yWWWWW.
  yWWWWWWw
  yWWWWWWw
  wwwIiwww
  WWWiiWWw
  WWWWWWWw
  .wwwwww.`);

export const PAGE = rows`
  ppp.
  pqpp
  .ppq`;

export const SWEAT = outlined(rows`
  .T
  TB
  BB`);

export const GILDED_BOOK = outlined(rows`
  kGGGGGg
  kGgggGg
  kGgTgGg
  kGgggGg
  kGGGGGg
  kgggggg
  kpppppq`);

const HAMMER = [
  rows`
    ..IIIi.
    ..Iiij.
    ...W...
    ...W...
    ..W....
    .ss....
    .......
    .......`,
  rows`
    .......
    .......
    .......
    .......
    .....Ii
    ssWWWIj
    .....ij
    .......`,
].map((frame) => outlined(frame));

/** Raised, then down. */
export const HAMMERS = { east: HAMMER, west: HAMMER.map(mirrored) };

export const PAWN_SHADOW = oval(12, 4, "_");

/** The ring on the floor round a pawn that needs someone. */
export const HALO = stacked(26, 12, [oval(26, 12, "#"), 0, 0], [oval(20, 8, "_"), 3, 2]);

const GAUGE_WIDTH = 14;
// Where the loaded and handoff stages begin.
const NOTCHES = [7, 11];

/** The context bar, filled to a number of its pixels; hatched for null. */
export const gauge = remembered((/** @type {number | null} */ filled) =>
  outlined(
    drawn(GAUGE_WIDTH, 2, (x, y) => {
      if (filled === null) return (x + y) % 3 ? "c" : "#";
      if (x >= filled) return NOTCHES.includes(x) ? "o" : "z";
      return NOTCHES.includes(x) ? "d" : "#";
    }),
  ),
);

/** @param {number | null} share */
export function gaugeFor(share) {
  return gauge(share === null ? null : Math.max(1, Math.round(Math.min(1, share) * GAUGE_WIDTH)));
}

const PROGRESS_WIDTH = 22;

const progress = remembered((/** @type {number | null} */ filled) =>
  outlined(drawn(PROGRESS_WIDTH, 2, (x, y) => ((filled === null ? (x + y) % 3 === 0 : x < filled) ? "#" : "c"))),
);

/** @param {number | null} share Null if the total is not known. */
export function progressBar(share) {
  return progress(share === null ? null : Math.floor(share * PROGRESS_WIDTH));
}
