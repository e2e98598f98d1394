// Each state has a shape of its own, so that none rests on colour alone.

import { rows } from "./sprite.js";

export const SHAPES = {
  triangle: rows`
    .....#.....
    ....###....
    ....###....
    ...##o##...
    ...##o##...
    ..###o###..
    ..###o###..
    .#########.
    .####o####.
    ###########
    ###########`,
  octagon: rows`
    ...#####...
    ..#######..
    .#########.
    ###########
    ##ooooooo##
    ##ooooooo##
    ###########
    .#########.
    ..#######..
    ...#####...`,
  bubble: rows`
    ...#####...
    .#########.
    .###ooo###.
    ###oo#oo###
    ######oo###
    #####oo####
    ###########
    .####oo###.
    .#########.
    .#######...
    ##.........`,
  diamond: rows`
    .....#.....
    ....###....
    ...#####...
    ..####o##..
    .######o##.
    ###oooooo##
    .######o##.
    ..####o##..
    ...#####...
    ....###....
    .....#.....`,
  cross: rows`
    .##.....##.
    ####...####
    #####.#####
    .#########.
    ..#######..
    ...#####...
    ..#######..
    .#########.
    #####.#####
    ####...####
    .##.....##.`,
  square: rows`
    ###########
    ###########
    ###o###o###
    ###o###o###
    ##ooooooo##
    ##ooooooo##
    ###ooooo###
    #####o#####
    ###########
    #####o#####
    ###########`,
  bolt: rows`
    ....######.
    ...######..
    ..######...
    .######....
    ###########
    ##########.
    ....#####..
    ...#####...
    ...####....
    ..###......
    ..##.......`,
  shield: rows`
    #########
    #########
    #########
    #ooooooo#
    #########
    .#######.
    ..#####..
    ...###...
    ....#....`,
  flag: rows`
    #########
    ########.
    #######..
    ########.
    #########
    ##.......
    ##.......
    ##.......
    ##.......`,
  tick: rows`
    .......##
    ......###
    .....###.
    ##..###..
    ######...
    .####....
    ..##.....`,
  play: rows`
    ##.....
    ####...
    ######.
    #######
    ######.
    ####...
    ##.....`,
  pause: rows`
    ##.##
    ##.##
    ##.##
    ##.##
    ##.##`,
  ring: rows`
    #####
    #...#
    #...#
    #...#
    #####`,
  hatch: rows`
    #..#..#
    ..#..#.
    .#..#..
    #..#..#
    ..#..#.
    .#..#..
    #..#..#`,
  book: rows`
    .########
    ##d######
    ##d#ooo##
    ##d######
    ##d######
    #########
    #pppppppp
    #pppppppp
    .########`,
  close: rows`
    #...#
    .#.#.
    ..#..
    .#.#.
    #...#`,
  keep: rows`
    ##.###.##
    #########
    .#######.
    .#######.
    .###.###.
    .##...##.
    .##...##.
    .##...##.`,
};

/** A room, small enough for a portrait. */
export const WORKSHOP = rows`
  OOOOOOOOOOOOOOOOOOOOOO
  OCCCCCCCCCCCCCCCCCCCCO
  OcFFFzFFFFzFFFFzFFFFcO
  OcfMfzffffzffffzffMfcO
  OczmzzzzzzzzzzzzzzmzcO
  OcffffffzffffzffffffcO
  OcwwwwwwwwwwwwwwwwwwcO
  OcWWWWWWWWWWWWWWWWWWcO
  OcWWWOOOOOOOOOOOWWWWcO
  OcyyOIIIIIIIIIIIOyyycO
  OcWWWOOiiiiiiijOWWWWcO
  OcWWWWWOOijjOOOWWWWWcO
  OcyyyyOiiijjjOyyyyyycO
  OcWWWWOOOOOOOOWWWWWWcO
  OcWWWWWwwwwwwwWWWWWWcO
  OcWWWWWWWWWWWWWWWWWWcO
  OCCCCCCCuWWWWuCCCCCCCO
  OfffzfffuyyyyufffzfffO
  OzzzzzzzuwwwwuzzzzzzzO
  OOOOOOOOO....OOOOOOOOO`;

/** Weather is no alarm, so these keep to the colours of materials. */
export const WEATHER_ICONS = {
  clear: rows`
    .....g.....
    .g.......g.
    ....GGG....
    ...GGGGg...
    g..GGGGg..g
    ...GGGgg...
    ....ggg....
    .g.......g.
    .....g.....`,
  snow: rows`
    ....I.I....
    .....T.....
    .I...T...I.
    ..TT.T.TT..
    ....TTT....
    ..TT.T.TT..
    .I...T...I.
    .....T.....
    ....I.I....`,
  rain: rows`
    ...III.....
    ..IIIIIII..
    .IIIIIIIII.
    IIIIIIIIIii
    .iiiiiiiii.
    ...........
    ..B..B..B..
    ..B..B..B..
    .B..B..B...`,
  thunderstorm: rows`
    ...III.....
    ..IiiiIII..
    .Iiiiiiiii.
    iiiiiGGiijj
    .jjjGGjjjj.
    ...GGGGG...
    .B...GG..B.
    B...GG..B..
    ....G......`,
  fog: rows`
    ...........
    ..IIIIII.II
    ...........
    ii.iiiiii..
    ...........
    .IIIII.IIII
    ...........
    iii.iiiii..
    ...........`,
};
