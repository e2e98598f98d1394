import { rows } from "./sprite.js";

export const GATEHOUSE = rows`
  pp.pp.pp..............pp.pp.pp
  ff.ff.ff..............ff.ff.ff
  ffpffpff..............ffpffpff
  ffffffff..............ffffffff
  .cccccc.pp.pp.pp.pp.pp.cccccc.
  .ffffff.ff.ff.ff.ff.ff.ffffff.
  .ffooffpffpffpffpffpffpffooff.
  .ffooffcffffffffffffffcffooff.
  .ffffffcffffffffffffffcffffff.
  .fccfffcffffccccccffffcfffccf.
  .ffffffcfffcoooooocffocffffff.
  .ffffccffffoowwwwooff#fccffff.
  .ffffffcffcowwwwwwocf#cffffff.
  .ccffffcffcowwwwwwocffcffffcc.
  .ffffffcffcowwwwwwocffcffffff.
  .fffccfcffcowwwwwwocffcfccfff.
  .ffffffcffcowwwwwwocffcffffff.
  pppppppppppppppppppppppppppppp`;
