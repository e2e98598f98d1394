// A root session. Headgear tells the vendors apart even as a black shape, and the coat repeats it.

import { mirrored, outlined, remembered, stacked } from "./compose.js";
import { rows } from "./sprite.js";

/** @import { Part } from "./compose.js" */
/** @typedef {"north" | "east" | "south" | "west"} Facing */

const HATS = {
  claude: rows`
    ..............
    ..............
    .....ll##.....
    ....l####d....
    ....l####d....
    ....wwwwww....
    .llll#######d.
    l###########dd
    .dddddddddddd.`,
  codex: rows`
    ..............
    ..............
    .llllllllll#d.
    .l####l#####d.
    .l####l#####d.
    .l####l#####d.
    .l####l#####d.
    .iIiiIiiIiiIj.
    .l##########d.
    .l##########d.
    .l##########d.
    .l##########d.
    .dd........dd.`,
  gemini: rows`
    .l..........#.
    .l#........#d.
    .l##......##d.
    .l###....###d.
    ..l###..###d..
    ..l########d..
    ..l########d..
    ..dddddddddd..`,
  vibe: rows`
    ......l#......
    ......l#......
    .....l##d.....
    .....l##d.....
    ....l####d....
    ...l######d...
    ..l########d..
    ..l#dddddd#d..
    .l##########d.
    .l##########d.
    .l##########d.
    .l##########d.
    .l##########d.
    ..dddddddddd..`,
  deepseek: rows`
    lll#..........
    .l###l........
    ..d###ll......
    ...d####l.....
    ...ll#####....
    ..l########d..
    ..l########d..
    ..IIIIIIIIii..
    ..#........d..
    ..d........d..`,
  opencode: rows`
    ..............
    ..............
    ..............
    ..............
    ..lllllll#....
    .l########d...
    .l#########d..
    ..dddddddd###d
    ..........ddd.`,
  other: rows`
    ..............`,
};

const HEAD = rows`
  ..hhwwww..
  .hwwwwwww.
  hwwwwwwwwu
  wwwwwwwwwu
  wwwwwwwwwu
  twwwwwwwut
  twwuwwuwut
  .uuuuuuuu.
  ..tssstt..`;

const FACE = rows`
  tttttttt
  ssssssst
  ssossoss
  ssossoss
  ssssssst
  .sssstt.`;

const RESTING_FACE = rows`
  tttttttt
  ssssssst
  ssssssst
  soossoos
  ssssssst
  .sssstt.`;

const PROFILE = rows`
  ..ttttt.
  ..sssss.
  .tsssos.
  .tsssoss
  ..sssss.
  ..tsst..`;

const BODIES = {
  south: rows`
    ...dddddd...
    ..l##pp##d..
    .ll##q###dd.
    .ll######dd.
    .swwwggwwwt.
    ..l######d..
    ..l######d..
    ...dddddd...`,
  north: rows`
    ...dddddd...
    ..l######d..
    .ll######dd.
    .ll######dd.
    .swwwwwwwwt.
    ..l######d..
    ..l######d..
    ...dddddd...`,
  east: rows`
    ...dddddd...
    ...l####p...
    ..l##l###d..
    ..l##dl##d..
    ..wwwwsswg..
    ..l######d..
    ..l######d..
    ...dddddd...`,
};

/** @param {string} vendor */
export function coatOf(vendor) {
  return Object.hasOwn(HATS, vendor) ? /** @type {keyof typeof HATS} */ (vendor) : "other";
}

/**
 * With no outline.
 * @param {string} vendor
 * @param {"north" | "east" | "south"} facing
 * @param {boolean} seated
 */
export function bare(vendor, facing, seated) {
  const sunk = seated ? 2 : 0;
  /** @type {Record<typeof facing, Part[]>} */
  const faces = { north: [], east: [[PROFILE, 5, 8]], south: [[seated ? RESTING_FACE : FACE, 3, 8 + sunk]] };
  const hat = HATS[coatOf(vendor)];
  // The brim hangs over the face, but a helm or a hood goes round it.
  const brim = coatOf(vendor) === "claude" ? hat : [];
  return stacked(14, 22, [BODIES[facing], 1, 14], [HEAD, 2, 5 + sunk], [hat, 0, sunk], ...faces[facing], [
    brim,
    0,
    sunk,
  ]);
}

/** 16x24. */
export const pawn = remembered(
  /** @type {(vendor: string, facing: Facing, seated: boolean) => import("./sprite.js").Sprite} */
  (vendor, facing, seated) =>
    outlined(facing === "west" ? mirrored(bare(vendor, "east", seated)) : bare(vendor, facing, seated)),
);
