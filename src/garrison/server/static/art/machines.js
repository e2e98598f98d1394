// The bay: a console for each connector, and a generator for each background process.

import { grounded, outlined, reinked, stacked } from "./compose.js";
import { rows } from "./sprite.js";

/** @import { Connector } from "../core/world.js" */
/** @import { Sprite } from "./sprite.js" */

const CABINET = rows`
  ...........II.....
  ...........ij.....
  ............j.....
  .IIIIIIIIIIIjIIIi.
  IIiiiiiiiiiiiiiiij
  Iijjjjjjjjjjjjjjij
  Iijxxxxxxxxxxxxjij
  Iijxxxxxxxxxxxxjij
  Iijxxxxxxxxxxxxjij
  Iijxxxxxxxxxxxxjij
  Iijxxxxxxxxxxxxjij
  Iijjjjjjjjjjjjjjij
  Iiiiiiiiiiiiiiiiij
  IIIIIIIIIIIIIIIIIi
  IikgiikgiijIjIjIij
  jjjjjjjjjjjjjjjjjj
  .ijjjjjjjjjjjjjjc.
  .ijcccccjjcccccjc.
  .ijjjjjjjjjjjjjjc.
  .cccccccccccccccc.`;

const WAVE = rows`
  ..XX......XX
  .X..X....X..
  X....X..X...
  ......XX....
  ............`;

const BROKEN_WAVE = rows`
  ..m.........
  .m.m.....m..
  m...m...m.m.
  ............
  ..mm..mm..mm`;

const FLAT_LINE = rows`
  ............
  ............
  jjjjjjjjjjjj`;

const HATCHING = rows`
  ..i...i...i.
  .i...i...i..
  i...i...i...
  ...i...i...i
  ..i...i...i.`;

const CRACK = rows`
  ....I.....i.
  .....I..II..
  ..iIIIII....
  .i...I..I...
  ....i....i..`;

/**
 * @param {Sprite} cabinet
 * @param {Sprite} screen
 */
const screened = (cabinet, screen) => grounded(outlined(stacked(18, 20, [cabinet, 0, 0], [screen, 3, 6]), "O"));

/** @type {Record<Connector["state"], Sprite>} */
export const CONSOLES = {
  up: screened(CABINET, WAVE),
  degraded: screened(CABINET, BROKEN_WAVE),
  unused: screened(CABINET, FLAT_LINE),
  unknown: screened(CABINET, HATCHING),
  down: screened(reinked(CABINET, { I: "f", i: "C", j: "O", x: "o", g: "c", k: "c" }), CRACK),
};

const BOILER = rows`
  ..Iiij..............
  ...ij...............
  ...ij......gk.......
  ...ij.....gpok......
  ..yijyyyyyykkyyw....
  .yWWiWWWWWWWiWWWw...
  yWWWiWWWWWWWiWWWww..
  yWWWiWjjjjjWiWWWwIi.
  yWWWiWjcccjWiWWwIjji
  wWWWiWjcccjWiWWwijjj
  wwwwjwjcccjwjwwwijjj
  .wwwjwjjjjjwjwwwujj.
  ..uuuuuuuuuuuuuu....
  IIIIIIIIIIIIIIIIIIi.
  jjjjjjjjjjjjjjjjjjj.`;

const FIRE = rows`
  mMm
  MMM
  MTM`;

const CABLE = rows`
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  .....oo
  ....ooo
  oooooo.
  ooooo..`;

const CUT_CABLE = rows`
  .....oo
  .....oo
  .....oo
  .....oo
  ....oo.
  ....mM.
  ...M...
  .......
  .......
  .......
  .......
  .......
  .......
  .....M.
  ...Mm..
  ...oo..
  ooooo..
  oooo...`;

const BODY = grounded(outlined(BOILER, "O"));

export const GENERATORS = {
  owned: stacked(26, 23, [CABLE, 19, 0], [BODY, 0, 4]),
  orphan: stacked(26, 23, [CUT_CABLE, 19, 0], [BODY, 0, 4], [FIRE, 8, 13]),
};

/** A puff, as it rises. */
export const SMOKE = [
  rows`
    .ii.
    iiij
    .jj.`,
  rows`
    .IIi..
    IIiii.
    Iiiiij
    .iijj.`,
  rows`
    ..III...
    .IIIIIi.
    IIIIiiii
    .Iiiiii.
    ...ii...`,
];
