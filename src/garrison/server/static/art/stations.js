// The six stations of a workshop, and what shows on them while they are in use.

import { grounded, outlined, stacked } from "./compose.js";
import { rows } from "./sprite.js";

/** @import { Station } from "../core/posts.js" */
/** @import { Sprite } from "./sprite.js" */

/** @param {Sprite} sprite */
const furniture = (sprite) => grounded(outlined(sprite, "O"));

/** @type {Record<Station, Sprite>} */
export const FURNITURE = {
  anvil: furniture(rows`
    ......IIIIIIIIIIIIIIII
    IIIIIIIIIIIIIIIIIIjIIi
    .iiIIIIIIIIIIIIIIIIIIi
    ...jiiiiiiiiiiiiiiiiij
    .....jjiiiiiiiiiiiijjj
    ........jiiiiiiijj....
    .........iiiiijj......
    .....yyyyiiiiijjyyy...
    ....yWWiiiiiiiijjjWw..
    ....yWjjjjjjjjjjjjjw..
    ....wWWWWWWWWWWWWWww..
    ....wwwwwwwwwwwwwwuu..
    ....wjjjjjjjjjjjjjju..
    ....wwuwwwuwwwwuwwuu..
    .....wuwwwuwwwwuwuu...`),
  bench: furniture(rows`
    ........................M...
    ..bbbbb.................p...
    ..qqqqb.................p...
    .RRRRRRr................q...
    yrqqqqqryyyyyyyyyyyyyyykgkyy
    yWwwwwwwWppppqqppppWWWWWwwWw
    yWWWWWWWWpqqpqqpqqpWWTWWWWWw
    yWppqWWWWppppqqppppWWTWWWWWw
    yWqppWWWWpqqpqqpqppWccWWWWWw
    yWWWWWWWrrrrrrrrrrrrccwWWWWw
    yWWWWWWWWWWWWWWWWWWWWWWWWWWw
    wwwwwwwwwwwwwwwwwwwwwwwwwwww
    .wuWWWWWWuuuuuuuuuuWWWWWWuu.
    .wuWWggWWuuuuuuuuuuWWggWWuu.
    .wuwwwwww..........wwwwwwuu.
    .wu......................wu.
    .wu......................wu.`),
  bookshelf: furniture(rows`
    yyyyyyyyyyyyyyyyyyyyyyyyyy
    yWWWWWWWWWWWWWWWWWWWWWWWWw
    wwwwwwwwwwwwwwwwwwwwwwwwww
    WuuuuuuuuuuuuuuuuuuuuuuuuW
    WuRRuubbuuuuuuuuuuuueeuuuW
    WuRrEebbquuuuuuuuuRreebbuW
    WuqqEeqqquuuuuuuuuRrqqbbuW
    WuRrEebbquuuuuuuuuRreebbuW
    WuRrEebbquuuuuuuuuRreebbuW
    WyyyyyyyyyyyyyyyyyyyyyyyyW
    WwwwwwwwwwwwwwwwwwwwwwwwwW
    WuuuuuuuuuuuuuuuuuuuuuuuuW
    WubbuuRRuuEEuuuuuuuuuuuuuW
    WubbqqRrbbEeuRuuuuqqquuuuW
    WuqqqqRrbbqquuRuuqwqqqqquW
    WubbqqRrbbEeuuRruuqqqwqquW
    WubbqqRrbbEeuuuRrqwqqqqquW
    WyyyyyyyyyyyyyyyyyyyyyyyyW
    WwwwwwwwwwwwwwwwwwwwwwwwwW
    WwWWWWWWWWWWwwWWWWWWWWWWwW
    WwWWWWWWWWgWwwWgWWWWWWWWwW
    wuwwwwwwwwwwuuwwwwwwwwwwuw`),
  terminal: furniture(rows`
    ....IIIIIIIIIIIIIIi.........
    ....Iiiiiiiiiiiiiij.........
    ....Iixxxxxxxxxxxij..IIIIi..
    ....Iixxxxxxxxxxxij..Iiiij..
    ....Iixxxxxxxxxxxij..Ijjij..
    ....Iixxxxxxxxxxxij..Iiiij..
    ....Iixxxxxxxxxxxij..Ijjij..
    ....Iixxxxxxxxxxxij..Iiiij..
    yyyyIiiiiiiiiiiikijyyIikijyy
    yWWWjjjjjjjjjjjjjjjccIiiijWw
    yWWWWwwwjjjjjjjwwwWWWjjjjjWw
    yWWWWjIjIjIjIjIjIjWWWWwwwwWw
    yWWWWjjIjIIIIIjIjjWWWWWWWWWw
    yWWWWWwwwwwwwwwwwwWWWWWWWWWw
    wwwwwwwwwwwwwwwwwwwwwwwwwwww
    .wuuuuuuuuuuuuuuuuuWWWWWWuu.
    .wuuuuuuuuuuuuuuuuuWWggWWuu.
    .wu................wwwwwwuu.
    .wu......................wu.
    .wu......................wu.`),
  easel: furniture(rows`
    ......yW......
    yyyyyyWwyyyyyw
    ypppppppppppqw
    ypbbbppppppqqw
    ypbpbqqqbbbpqw
    ypbbbpppbpbpqw
    yppqppppbbbpqw
    yppqpppppqppqw
    ypRRRqqqqqppqw
    ypRRRpppppppqw
    yqqqqqqqqqqqqw
    yyyyyyyyyyyyyy
    wwwwwwwwwwwwww
    ..Ww..uu..Ww..
    ..Ww..uu..Ww..
    ..WWWWWWWWWw..
    .Ww...uu...Ww.
    .Ww........Ww.
    .Ww........Ww.`),
  lectern: furniture(rows`
    yyyyyyyyyyyyyw
    ypppppqqpppppw
    ypqqqpqrpqqqpw
    ypppppqrpppppw
    yWWWWWWrWWWWWw
    wwwwwwwRwwwwww
    ...uuuuRuuu...
    ....WWWWww....
    ....WwwWww....
    ....WwwWww....
    ....WWWWww....
    ..yyWWWWWWww..
    ..wwwwwwwwww..`),
};

/** On the anvil while a lease holds it: hot metal, and a cloth in the holder's coat. */
const CLAIM = rows`
  ...mMMMMm...
  ..mmmmmmmm..
  ............
  ............
  ............
  ............
  ............
  ............
  ............
  ............
  ............
  ..l######d..
  ..l######d..
  ..l##dd##d..
  ..dd....dd..`;

export const HELD_ANVIL = stacked(24, 19, [FURNITURE.anvil, 0, 0], [CLAIM, 7, 1]);

export const SCREEN = [
  rows`
    X.XXXX...
    .........
    X.XX.XXX.
    .........
    X.X......`,
  rows`
    X.XX.XXX.
    .........
    X.XXXXX..
    .........
    X........`,
];

export const SHELVED_BOOK = rows`
  Gg
  Gk
  TG
  Gk
  Gk`;

export const STOOL = grounded(
  outlined(
    rows`
      .yyyyyyyy.
      yWWWWWWWWw
      yWWWWWWWWw
      .wwwwwwww.
      .wu....wu.
      .wu....wu.`,
    "O",
  ),
);
