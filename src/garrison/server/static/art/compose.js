// Sprites from other sprites, and from rules.

/** @import { Sprite } from "./sprite.js" */
/** @typedef {[sprite: Sprite, x: number, y: number]} Part */

/**
 * @param {number} width
 * @param {number} height
 * @param {(x: number, y: number) => string} inkAt
 * @returns {Sprite}
 */
export function drawn(width, height, inkAt) {
  return Array.from({ length: height }, (_, y) => Array.from({ length: width }, (_, x) => inkAt(x, y)).join(""));
}

/**
 * @param {number} width
 * @param {number} height
 * @param {string} ink
 */
export function box(width, height, ink) {
  return drawn(width, height, () => ink);
}

/**
 * @param {number} width
 * @param {number} height
 * @param {string} ink
 */
export function oval(width, height, ink) {
  return drawn(width, height, (x, y) =>
    Math.hypot((2 * x + 1) / width - 1, (2 * y + 1) / height - 1) <= 1 ? ink : ".",
  );
}

/**
 * Later parts cover earlier ones.
 * @param {number} width
 * @param {number} height
 * @param {Part[]} parts
 */
export function stacked(width, height, ...parts) {
  const inks = Array.from({ length: height }, () => Array(width).fill("."));
  for (const [sprite, left, top] of parts) {
    for (let y = Math.max(0, top); y < Math.min(height, top + sprite.length); y++) {
      const row = sprite[y - top];
      for (let x = Math.max(0, left); x < Math.min(width, left + row.length); x++) {
        if (row[x - left] !== ".") inks[y][x] = row[x - left];
      }
    }
  }
  return inks.map((row) => row.join(""));
}

/**
 * One pixel larger on every side.
 * @param {Sprite} sprite
 */
export function outlined(sprite, ink = "o") {
  return drawn(sprite[0].length + 2, sprite.length + 2, (right, down) => {
    const [x, y] = [right - 1, down - 1];
    const borders = [-1, 1].some((step) => solidAt(sprite, x + step, y) ?? solidAt(sprite, x, y + step));
    return solidAt(sprite, x, y) ?? (borders ? ink : ".");
  });
}

/**
 * With the two pixels of shadow that furniture casts.
 * @param {Sprite} sprite
 */
export function grounded(sprite) {
  const width = sprite[0].length;
  return stacked(width, sprite.length + 2, [oval(width, 8, "_"), 0, sprite.length - 6], [sprite, 0, 0]);
}

/**
 * @param {Sprite} sprite
 * @returns {Sprite}
 */
export function mirrored(sprite) {
  return sprite.map((row) => [...row].reverse().join(""));
}

/**
 * @param {Sprite} sprite
 * @param {Record<string, string>} swaps
 * @returns {Sprite}
 */
export function reinked(sprite, swaps) {
  return sprite.map((row) => [...row].map((ink) => swaps[ink] ?? ink).join(""));
}

/**
 * Makes each sprite once, since what is baked from a sprite is cached by its identity.
 * @template {unknown[]} A
 * @param {(...parameters: A) => Sprite} make
 * @returns {(...parameters: A) => Sprite}
 */
export function remembered(make) {
  // One level of maps for each parameter, and the sprite under `make`. Joining them into a key is too slow for a frame.
  const root = new Map();
  return (...parameters) => {
    let level = root;
    for (const parameter of parameters) level = level.get(parameter) ?? level.set(parameter, new Map()).get(parameter);
    return level.get(make) ?? level.set(make, make(...parameters)).get(make);
  };
}

/**
 * @param {Sprite} sprite
 * @param {number} x
 * @param {number} y
 */
function solidAt(sprite, x, y) {
  const ink = sprite[y]?.[x];
  return ink === "." ? undefined : ink;
}
