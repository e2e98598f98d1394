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
