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
  const [left, top] = [Math.floor(x), Math.floor(y)];
  const [across, down] = [x - left, y - top].map((share) => share * share * (3 - 2 * share));
  /** @param {number} row */
  const along = (row) => chance(left, row, seed) * (1 - across) + chance(left + 1, row, seed) * across;
  return along(top) * (1 - down) + along(top + 1) * down;
}
