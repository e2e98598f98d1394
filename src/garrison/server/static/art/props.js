// Decor. It has no outline, so that it never competes with a station.

import { drawn, grounded } from "./compose.js";
import { rows } from "./sprite.js";

export const WALL_SIDE = {
  barrel: grounded(rows`
    ...wwwwww...
    .wwWWWWWWww.
    .wWWwWWwWWu.
    .wwWWWWWWuu.
    .Wwwwwwwwuu.
    jiiijjjjjjjc
    WWwWwwuwwuwu
    WWwWwwuwwuwu
    WWwWwwuwwuwu
    jiiijjjjjjjc
    .WwWwwuwwuu.
    ..uuuuuuuu..`),
  crates: grounded(rows`
    ...yyyyyyyw...
    ...yWWWWWWw...
    ...wwwwwwwu...
    ...wWwwwWwu...
    ...wwWwWwwu...
    yyywwwWwwwuyyw
    yWWuuuuuuuuWWw
    yWWWWWWWWWWWWw
    wwwwwwwwwwwwwu
    wWWuWWWuWWWuWu
    wWWuWWWuWWWuWu
    wWWuWWWuWWWuWu
    uuuuuuuuuuuuuu`),
  fern: grounded(rows`
    .....E......
    .EE..Ee..Ee.
    ..EE.Ee.Eev.
    E..EeEeEev..
    EEe.eeeev.ev
    .eeeveevveev
    ...vvvvvvv..
    ..RRRRRRRr..
    ..rrrrrrru..
    ...RRRrru...
    ...RRRrru...
    ....rrru....`),
  sacks: grounded(rows`
    ...qW.........
    ...ww.........
    ..qqqW....qW..
    .qqqqWW...ww..
    qqqqqWWw.qqqW.
    qqqqWWWwqqqqWW
    qqWWWWwwqqqWWw
    WWWWWWwqqqWWWw
    .wwwww.WWWWWww
    ........wwwww.`),
  logs: grounded(rows`
    .....wwww.....
    ....wyyWwu....
    ....wyWWwu....
    ..wwwwwwwwww..
    .wyyWwuwyyWwu.
    .wyWWwuwyWWwu.
    .uwwwuuuwwwuu.
    ..uuuu..uuuu..`),
  chest: grounded(rows`
    .WWiWWWWWWiWw.
    WWWiWWWWWWiWWw
    wwwjwwwwwwjwwu
    uuujuukkuujuuu
    wwwjwwgkwwjwwu
    wwwjwwwwwwjwwu
    wwwjwwwwwwjwwu
    uuucuuuuuucuuu`),
};

export const SCONCE = rows`
  ..M.
  .MM.
  .mMm
  .mm.
  jjjj
  .cc.
  .c..`;

/** In the colour of the repository. */
export const BANNER = rows`
  uwwwwwwu
  .######.
  .##qq##.
  .#q##q#.
  .##qq##.
  .######.
  .##dd##.
  .#d..d#.`;

/** In the colour of the repository. */
export const RUG = drawn(56, 19, (x, y) => {
  const inset = Math.min(x - 2, 53 - x, y, 18 - y);
  if (inset < 0) return y % 2 ? "W" : ".";
  if (inset === 2) return (x + y) % 4 < 2 ? "W" : "#";
  return inset < 1 ? "d" : "#";
});

/** The flagstones that keep the anvil's sparks off the floor. */
export const HEARTH = drawn(44, 30, (x, y) => {
  const [across, down] = [Math.min(x, 43 - x), Math.min(y, 29 - y)];
  if (across + down < 4) return ".";
  if (across + down === 4 || across === 0 || down === 0) return "z";
  return y % 10 === 9 || (x + (Math.floor(y / 10) % 2) * 6) % 11 === 0 ? "f" : "F";
});

export const DOORWAY = rows`
  yWw................yWw
  Wwu................Wwu
  Wwu................Wwu
  Wwu................Wwu
  Wwu................Wwu
  wuu................wuu
  Wwu................Wwu
  WwuFFFFFFFFFFFFFFFFWwu
  WwuFFFFFFFfFFFFFFFFWwu
  WwuFFFFFFFfFFFFFFFFWwu
  jjcffffffffffffffffjjc
  WwuzzzzzzzzzzzzzzzzWwu
  WwuFFFFfFFFFFFfFFFFWwu
  WwuFFFFfFFFFFFfFFFFWwu
  WwuffffffffffffffffWwu
  uuuzzzzzzzzzzzzzzzzuuu`;

export const PIPE = rows`
  ......ji........
  iiiiiiIiiiiiiiii
  jjjjjjijjjjjjjjj
  ______jc________
  ................
  ................
  ................`;

export const WELL = grounded(rows`
  ....rRRRRRRRRRRRRRRr....
  ..rRRRRRRRRRRRRRRRRRRr..
  rRRRrRRRrRRRrRRRrRRRrRRr
  rrrrrrrrrrrrrrrrrrrrrrrr
  ..wu................wu..
  ..wuWWWWWWqqWWWWWWWWwuj.
  ..wu.......q........wujj
  ..wu.......q........wu..
  ..wuFFFFFFFqFFFFFFFFwu..
  .FwuccccccWWwcccccccwuf.
  FFFcccccccwwuccccccccfff
  FFFcccbbbbbbbbbbbbcccfff
  FFFFFccccccccccccccfffff
  fFFFFFFFFFFFFFFFFFfffffz
  fffzffffzffffzffffzfffzz
  fzzzzzzzzzzzzzzzzzzzzzzz
  fffffzffffzffffzffffzfzz
  .ffffzffffzffffzffffzzz.
  ...zzzzzzzzzzzzzzzzzz...`);
