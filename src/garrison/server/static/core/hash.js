// Chance without state: the same input gives the same number on every visit, in whatever order it is asked for.

/**
 * From 0 up to 1.
 * @param {number} x
 * @param {number} y
 */
export function chance(x, y, seed = 0) {
  let mixed = Math.imul(x, 0x2c1b3c6d) ^ Math.imul(y, 0x297a2d39) ^ Math.imul(seed + 1, 0x5bd1e995);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x7feb352d);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0x846ca68b);
  return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
}

/** @param {string} text */
export function seedOf(text) {
  let seed = 0;
  for (let index = 0; index < text.length; index++) seed = chance(seed, text.charCodeAt(index)) * 2 ** 32;
  return seed;
}

/**
 * @template T
 * @param {readonly T[]} options
 * @param {number} roll From `chance`.
 */
export function pick(options, roll) {
  return options[Math.floor(roll * options.length)];
}

/**
 * Chance that changes gently, over about one unit.
 * @param {number} x
 * @param {number} y
 */
export function swell(x, y, seed = 0) {
  // This runs several times for every tile, so it allocates nothing.
  const left = Math.floor(x);
  const top = Math.floor(y);
  const across = eased(x - left);
  const down = eased(y - top);
  const upper = chance(left, top, seed) * (1 - across) + chance(left + 1, top, seed) * across;
  const lower = chance(left, top + 1, seed) * (1 - across) + chance(left + 1, top + 1, seed) * across;
  return upper * (1 - down) + lower * down;
}

/** @param {number} share */
function eased(share) {
  return share * share * (3 - 2 * share);
}
