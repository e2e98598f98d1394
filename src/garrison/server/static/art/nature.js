// What grows and lies outside the walls. It is the quietest thing on the map.

import { chance } from "../core/hash.js";
import { drawn, grounded, oval, stacked } from "./compose.js";
import { rows } from "./sprite.js";

/** @import { Part } from "./compose.js" */

/**
 * A clump of leaves, lit from the top left, with a ragged edge between its tones.
 * @param {number} size
 * @param {number} seed
 */
function clump(size, seed) {
  return drawn(size, size, (x, y) => {
    const [across, down] = [(2 * x + 1) / size - 1, (2 * y + 1) / size - 1];
    const ragged = (chance(x >> 1, y >> 1, seed) - 0.5) * 0.3;
    if (Math.hypot(across, down) + ragged / 2 > 0.97) return ".";
    const shade = Math.hypot(across + 0.35, down + 0.45) + ragged;
    return shade < 0.42 ? "E" : shade < 0.95 ? "e" : shade < 1.32 ? "v" : "V";
  });
}

const TRUNK = rows`
  .wwuu.
  .wwuu.
  .wwuu.
  .wwuu.
  .wwuu.
  .wwuu.
  wwuwuu`;

/** @param {number} seed */
function oak(seed) {
  /** @type {Part[]} */
  const crown = [
    [7, 0, 18],
    [0, 7, 17],
    [15, 7, 17],
    [6, 11, 19],
  ].map(([x, y, size], index) => [clump(size, seed * 4 + index), x, y]);
  return stacked(34, 38, [oval(28, 10, "_"), 5, 28], [TRUNK, 13, 28], ...crown);
}

/** @param {number} width */
function bough(width) {
  return drawn(width, 14, (x, y) => {
    const across = (x + 0.5 - width / 2) / (width / 2);
    if (Math.abs(across) > (y + 1.5) / 13 || (y === 13 && x % 4 < 2)) return ".";
    const shade = across + (((x + y) >> 1) % 2) * 0.12;
    return y > 11 || shade > 0.3 ? "V" : shade > -0.12 ? "v" : "e";
  });
}

export const NATURE = {
  oak: oak(1),
  elm: oak(2),
  pine: stacked(
    26,
    38,
    [oval(22, 8, "_"), 4, 30],
    [TRUNK, 9, 28],
    [bough(24), 0, 17],
    [bough(20), 2, 9],
    [bough(14), 5, 0],
  ),
  bush: grounded(stacked(18, 12, [clump(12, 9), 6, 0], [clump(11, 10), 0, 1])),
  rock: grounded(rows`
    ....FFFf.....
    ..FFFFFfff...
    .FFFFffffzz..
    .Ffffffzzzz..
    fffffzzzzcFf.
    fzzzzzzzcFffz
    .ccccccc.zzzc`),
  tuft: rows`
    ..e....
    e.e..e.
    .ee.e..
    .vvvv..`,
  flowers: rows`
    .q......
    .v....R.
    ......v.
    ...q....
    ...v....`,
  reeds: rows`
    ...w....
    .w.w..E.
    .w.e..e.
    .e.e.e..
    .e.e.e.e
    ..vvvvv.`,
  cabbages: rows`
    ..EEe.....EEe...
    .EEeev...EEeev..
    .eeevv...eeevv..
    ..vvv_....vvv_..
    ................
    ................
    ................
    ................
    ..EEe.....EEe...
    .EEeev...EEeev..
    .eeevv...eeevv..
    ..vvv_....vvv_..
    ................
    ................`,
};
