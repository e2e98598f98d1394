// Those who work for others: subagents, 12x16 in their parent's coat with a prop in hand, and a batch's worker.

import { mirrored, outlined, remembered, stacked } from "./compose.js";
import { rows } from "./sprite.js";

/** @import { Outfit } from "../core/world.js" */
/** @import { Sprite } from "./sprite.js" */

/** @type {Record<Outfit, Sprite>} */
export const BODIES = {
  inquisitor: rows`
    ...fccc...
    ...fccc...
    ...fccc...
    ...#gg#...
    .ffcccccc.
    ..tttttt..
    ..sossos..
    ..sossos..
    ..ssssst..
    ..ppqqpp..
    .l######d.
    .l##cc##d.
    .l##cc##d.
    ..ddccdd..`,
  engineer: rows`
    ..........
    ...hhhh...
    ..hhhhhh..
    .jIIjjIIj.
    .jIBjjIBj.
    .htttttth.
    .hsossosh.
    ..sossos..
    ..ssssst..
    ...dddd...
    ..l#WW#d..
    .sl#WW#dt.
    ..l#Ww#d..
    ..dddddd..`,
  scout: rows`
    ..........
    .W......w.
    .WW....Ww.
    .WWWWWWWw.
    WpppWWpppw
    Wpoppppopw
    Wpopggpopw
    .WppkkppW.
    .ll#####d.
    wWyWyW##dw
    wWWyWyW#dw
    wWyWyWWWww
    .wWWWWWWw.
    ..gg..gg..`,
  apprentice: rows`
    ..........
    ..........
    ...thhh...
    ..thhhhh..
    .thhhhhhw.
    .hhsshshw.
    .hsossosw.
    ..sossos..
    ..ssssst..
    ...dddd...
    ..l####d..
    .slwwwwdt.
    ..l####d..
    ..dddddd..`,
};

/** @type {Partial<Record<Outfit, Sprite>>} */
const PROPS = {
  inquisitor: rows`
    ..ggg.
    .gTIIg
    .gIIIk
    .gIIIk
    .wkkk.
    ww....`,
  engineer: rows`
    ....TB
    ...TBB
    ..BBBb
    .BqBb.
    BBBq..
    BBb...`,
  scout: rows`
    wwj..
    ..j..
    .jjj.
    .MMM.
    .MTM.
    .MMM.
    .jjj.`,
};

/** The body is in the middle, with room for the prop on either side. */
export const subagent = remembered(
  /** @type {(outfit: Outfit, facesWest: boolean) => Sprite} */
  (outfit, facesWest) => {
    const prop = PROPS[outfit];
    const sprite = stacked(22, 16, [outlined(BODIES[outfit]), 5, 0], [prop ? outlined(prop) : [], 14, 6]);
    return facesWest ? mirrored(sprite) : sprite;
  },
);

const AUTOMATON = rows`
  ......gg......
  ......jj......
  ...IIIIIIIi...
  ..IIiiiiiiij..
  .jIxxxxxxxxjj.
  .jIxXXxxXXxjj.
  ..Ixxxxxxxxj..
  ..Iiiiiiiiij..
  ...jjjjjjjj...
  .....jjjj.....
  ..IIIIIIIIIi..
  ..Iiiiggiiij..
  ..Iiiigkiiij..
  ..Iiiiiiiiij..
  ..jjjjjjjjjj..
  .jijijijijijj.
  .jjjjjjjjjjjj.`;

const ARM = rows`
  pp
  pq
  Ii
  Ij`;

/** It sorts cards from one hand to the other. */
export const METAL_WORKER = [
  [7, 10],
  [10, 7],
].map(([left, right]) => outlined(stacked(14, 17, [AUTOMATON, 0, 0], [ARM, 0, left], [ARM, 12, right])));
