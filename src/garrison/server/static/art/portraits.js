// Headgear tells the vendors apart, even without the colour of the coat.

import { rows } from "./sprite.js";

const HATS = {
  claude: rows`
    ............
    ....####....
    ...######...
    ...dddddd...
    ############
    .dddddddddd.`,
  codex: rows`
    ............
    .##########.
    .##########.
    .####dd####.
    .####dd####.
    .#dddddddd#.`,
  gemini: rows`
    ..#......#..
    ..##....##..
    ..###..###..
    ..########..
    ..########..
    ..dddddddd..`,
  vibe: rows`
    .....##.....
    ....####....
    ...######...
    ..########..
    .##########.
    .#dddddddd#.`,
  deepseek: rows`
    ........###.
    ......####..
    ....#####...
    ...######...
    ..########..
    ..dddddddd..`,
  opencode: rows`
    ............
    ............
    ............
    ..########..
    ..########..
    ..dddddddddd`,
  other: rows`
    ............
    ............
    ............
    ...wwwwww...
    ..wwwwwwww..
    ..wssssssw..`,
};

const BUST = rows`
  ..ssssssss..
  ..ssossoss..
  ..ssossoss..
  ..tsssssst..
  ...dddddd...
  ..########..
  .#########d.
  .#########d.`;

const APPRENTICE = rows`
  ..####..
  .dddddd.
  .ssssss.
  .sossos.
  .tsssst.
  ..dddd..
  .######.
  .#####d.`;

const PORTRAITS = Object.fromEntries(Object.entries(HATS).map(([vendor, hat]) => [vendor, [...hat, ...BUST]]));

/**
 * @param {string} vendor
 * @param {boolean} isSubagent
 */
export function portrait(vendor, isSubagent) {
  const coat = Object.hasOwn(HATS, vendor) ? /** @type {keyof typeof HATS} */ (vendor) : "other";
  return { sprite: isSubagent ? APPRENTICE : PORTRAITS[coat], coat };
}
