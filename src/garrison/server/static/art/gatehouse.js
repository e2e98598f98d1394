// The gatehouse, and the monument to the handoff streak that stands beside it.

import { chance } from "../core/hash.js";
import { box, drawn, grounded, outlined, reinked, stacked } from "./compose.js";
import { GILDED_BOOK } from "./loads.js";
import { BANNER } from "./props.js";
import { rows } from "./sprite.js";

/**
 * The ink of a wall's face: courses five pixels high, with staggered joints.
 * @param {number} x
 * @param {number} y
 */
export function masonry(x, y) {
  const course = Math.floor(y / 5);
  const along = x + (course % 2) * 4;
  if (y % 5 === 4 || along % 8 === 7) return "z";
  return y % 5 === 0 && chance(along >> 3, course) < 0.45 ? "F" : "f";
}

/**
 * A wall with a walk on top of it, between battlements.
 * @param {number} width
 * @param {number} depth
 * @param {number} height
 */
function battlement(width, depth, height) {
  /** @param {number} x */
  const isMerlon = (x) => x % 8 < 5;
  return drawn(width, depth + height, (x, y) => {
    const isSide = x < 2 || x >= width - 2;
    if (y < 2) return isMerlon(x) ? "F" : ".";
    if (y < 5) return isMerlon(x) ? (isSide ? "F" : "f") : y === 2 ? "F" : "z";
    if (y < depth - 4) return isSide ? "F" : y < 7 ? "O" : "c";
    if (y < depth - 2) return isMerlon(x) ? "F" : "c";
    if (y < depth) return isMerlon(x) ? "f" : y === depth - 1 ? "F" : "c";
    if (y === depth + 2 || y === depth + height - 1) return "c";
    return y < depth + 2 ? "f" : x >= width - 2 ? "z" : masonry(x, y - depth - 3);
  });
}

const ARCH = drawn(24, 24, (x, y) => {
  const reach = y < 12 ? Math.hypot(x - 11.5, y - 11.5) : Math.abs(x - 11.5);
  if (reach > 12) return ".";
  if (reach > 9) return (y < 12 ? x : y) % 4 === 3 ? "z" : "F";
  if (y < 12 && (x % 3 === 1 || y % 4 === 1)) return "j";
  return y < 17 ? "o" : y < 21 ? "u" : "w";
});

const SLIT = rows`
  .cc.
  coOc
  cMmc
  cMmc
  cmmc
  FFFF`;

const LANTERN = rows`
  jjj..
  ..j..
  .jjj.
  jMMMj
  jMTMj
  jMMMj
  .jjj.`;

export const TOWER = outlined(
  stacked(21, 46, [battlement(21, 16, 30), 0, 0], [SLIT, 8, 22], [reinked(BANNER, { "#": "r", d: "u" }), 6, 32]),
  "O",
);

/** That of a host that is not heard. */
export const UNLIT = stacked(
  80,
  51,
  [box(78, 4, "_"), 2, 47],
  [outlined(battlement(45, 12, 28), "O"), 17, 4],
  [ARCH, 28, 22],
  [TOWER, 0, 0],
  [TOWER, 57, 0],
);

const LANTERNS = [23, 52];
/** @type {Record<string, string>} */
const LAMPLIT = { F: "W", f: "h", z: "w" };

export const GATEHOUSE = stacked(
  80,
  51,
  [
    drawn(80, 51, (x, y) => {
      const isNear = LANTERNS.some((left) => Math.hypot(x - left - 2, y - 28) < 5.4);
      return (isNear && LAMPLIT[UNLIT[y][x]]) || UNLIT[y][x];
    }),
    0,
    0,
  ],
  [LANTERN, LANTERNS[0], 24],
  [LANTERN, LANTERNS[1], 24],
);

const PLINTH = rows`
  ......IIIIIIIIIi......
  ......Iiiiiiiiij......
  .......jjjjjjjj.......
  .......Iiiiiiij.......
  .......Iijiijij.......
  .......Iijiijij.......
  .......Iijiijij.......
  .......Iijiijij.......
  .......Iijiijij.......
  .......Iijiijij.......
  .......Iijiijij.......
  .......Iijiijij.......
  ....IIIIiiiiiijIIi....
  ....Iiiijjjjjjjiij....
  ....jjjjjjjjjjjjjj....
  FFFFiiikgggggkiiijFFFf
  FFFFiiikkkkkkkiiijffff
  FFFFjjjjjjjjjjjjjjffff
  FFFFFfffffffffffffffff
  zzzzzzzzzzzzzzzzzzzzzz
  zzzczzzzzzczzzzzzczzzz`;

/** @param {import("./sprite.js").Sprite} book */
const monument = (book) => grounded(stacked(24, 30, [outlined(PLINTH, "O"), 0, 7], [book, 7, 0]));

/** Its book is gilded for as long as there is a streak. */
export const MONUMENTS = {
  gilded: monument(GILDED_BOOK),
  plain: monument(reinked(GILDED_BOOK, { G: "I", g: "i", k: "j", T: "I", p: "I", q: "i", o: "O" })),
};
