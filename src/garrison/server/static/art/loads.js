// What a pawn carries: its context, and the tool of the moment.

import { drawn, mirrored, outlined, oval, remembered, stacked } from "./compose.js";
import { rows } from "./sprite.js";

/** @import { Part } from "./compose.js" */

const SCROLL = rows`
  .Tpprppp.
  pwpprpppq
  .qqqrqqq.`;

const SCROLL_END = rows`
  .ppp.
  pTwpq
  pwqwq
  ppwqq
  .qqq.`;

/** A stack that leans as it grows. */
export const scrolls = remembered((/** @type {number} */ count) => {
  /** @type {Part[]} */
  const parts = Array.from({ length: count }, (_, index) => [
    SCROLL,
    [1, 0, 1, 0, 1, 2][index],
    3 * (count - 1 - index),
  ]);
  return outlined(stacked(11, 3 * count, ...parts));
});

/** Eight scrolls in a net. */
export const BOULDER = outlined(
  stacked(
    22,
    20,
    [oval(22, 20, "w"), 0, 0],
    [oval(20, 18, "W"), 0, 0],
    ...[
      [5, 1],
      [11, 1],
      [2, 7],
      [8, 7],
      [14, 6],
      [4, 13],
      [10, 13],
      [16, 12],
    ].map(([x, y]) => /** @type {Part} */ ([SCROLL_END, x, y])),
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
