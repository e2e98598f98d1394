// The land is a grid of tiles. Each of its layers is one flat typed array, row after row.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * @typedef {object} Land
 * @property {number} seed
 * @property {number} width
 * @property {number} height
 * @property {Uint8Array} elevation
 * @property {Uint8Array} terrain A place in `TERRAINS`.
 * @property {Uint8Array} plot One of `Plot`.
 * @property {Uint8Array} style The look of the repository that the tile belongs to.
 * @property {Uint8Array} structure One of `Structure`.
 * @property {Uint8Array} roof 1 where no weather falls.
 * @property {Uint8Array} prop A place in `PROPS`.
 * @property {Uint8Array} light
 */

export const TILE = 16;
export const LAYERS = /** @type {const} */ ([
  "elevation",
  "terrain",
  "plot",
  "style",
  "structure",
  "roof",
  "prop",
  "light",
]);

export const TERRAINS = /** @type {const} */ ([
  "grass",
  "water",
  "soil",
  "path",
  "plate",
  "oak",
  "slate",
  "brick",
  "moss",
]);
export const Terrain = numbered(TERRAINS);
export const FLOORS = [Terrain.oak, Terrain.slate, Terrain.brick, Terrain.moss];
export const WATER_LEVEL = 58;

export const Plot = numbered(["wild", "yard", "garden", "room", "bay"]);
export const Structure = numbered(["none", "wall", "door", "furniture"]);

/**
 * @template {string} Name
 * @param {readonly Name[]} names
 */
export function numbered(names) {
  return /** @type {Record<Name, number>} */ (Object.fromEntries(names.map((name, place) => [name, place])));
}

/**
 * A new layer, from a rule for each tile.
 * @param {Land} land
 * @param {(x: number, y: number, at: number) => number} rule
 */
export function layer({ width, height }, rule) {
  const values = new Uint8Array(width * height);
  for (let y = 0, at = 0; y < height; y++) for (let x = 0; x < width; x++, at++) values[at] = rule(x, y, at);
  return values;
}

/**
 * A copy of a layer with boxes of it filled, later ones over earlier.
 * @param {Land} land
 * @param {typeof LAYERS[number]} name
 * @param {[Box | Point, number][]} fills
 */
export function filled(land, name, fills) {
  const values = land[name].slice();
  for (const [area, value] of fills) {
    const { x, y, width, height } = { width: 1, height: 1, ...area };
    for (let row = y; row < y + height; row++) values.fill(value, row * land.width + x, row * land.width + x + width);
  }
  return values;
}

/**
 * Pawns keep to paving and floors.
 * @param {Land} land
 * @param {number} x
 * @param {number} y
 */
export function isWalkable({ width, height, terrain, structure }, x, y) {
  if (x < 0 || y < 0 || x >= width || y >= height) return false;
  const at = y * width + x;
  return terrain[at] >= Terrain.path && (structure[at] === Structure.none || structure[at] === Structure.door);
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number} height
 * @returns {Box}
 */
export function box(x, y, width, height) {
  return { x, y, width, height };
}

/**
 * @param {Box} area
 * @param {number} by Negative to shrink it.
 */
export function grown({ x, y, width, height }, by) {
  return box(x - by, y - by, width + 2 * by, height + 2 * by);
}

/**
 * @template {Point} T
 * @param {T} thing
 * @param {Point} by
 * @returns {T}
 */
export function moved(thing, by) {
  return { ...thing, x: thing.x + by.x, y: thing.y + by.y };
}

/** @param {Box[]} boxes */
export function around(boxes) {
  const [x, y] = [Math.min(...boxes.map((each) => each.x)), Math.min(...boxes.map((each) => each.y))];
  const right = Math.max(...boxes.map((each) => each.x + each.width));
  return box(x, y, right - x, Math.max(...boxes.map((each) => each.y + each.height)) - y);
}

/**
 * @param {Box} area
 * @param {Point} point
 */
export function contains(area, { x, y }) {
  return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

/**
 * What two boxes have in common; null if nothing.
 * @param {Box} a
 * @param {Box} b
 */
export function common(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
  return right > x && bottom > y ? box(x, y, right - x, bottom - y) : null;
}

/**
 * 0 inside it.
 * @param {Box} area
 * @param {number} x
 * @param {number} y
 */
export function distanceTo(area, x, y) {
  const across = Math.max(area.x - x, 0, x - area.x - area.width + 1);
  const down = Math.max(area.y - y, 0, y - area.y - area.height + 1);
  return Math.sqrt(across * across + down * down);
}

/**
 * From tiles to art pixels.
 * @param {Box} area
 */
export function inPixels({ x, y, width, height }) {
  return box(x * TILE, y * TILE, width * TILE, height * TILE);
}

/**
 * The tile under a point in art pixels.
 * @param {Point} point
 */
export function tileOf({ x, y }) {
  return { x: Math.floor(x / TILE), y: Math.floor(y / TILE) };
}
