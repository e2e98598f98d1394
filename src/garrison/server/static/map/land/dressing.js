// The steps that add what nobody needs: props and lamplight.

import { TOWER } from "../../art/gatehouse.js";
import { NATURE } from "../../art/nature.js";
import { BANNER, DOORWAY, HEARTH, PIPE, RUG, SCONCE, WALL_SIDE, WELL } from "../../art/props.js";
import { FURNITURE, STOOL } from "../../art/stations.js";
import { chance, pick, swell } from "../../core/hash.js";
import { Plot, Structure, Terrain, WATER_LEVEL, distanceTo, filled, layer, moved, numbered, tileOf } from "./grid.js";
import { each } from "./ground.js";
import { AGAINST_THE_WALL, CORNERS, DOOR, FOOTPRINTS, SCONCES, SPOTS } from "./workshop.js";

/** @import { Sprite } from "../../art/sprite.js" */
/** @import { Step } from "./generate.js" */
/** @import { Land, Point } from "./grid.js" */
/** @import { Plan } from "./plan.js" */
/** @typedef {{sprite: Sprite, x: number, y: number}} Prop Its foot's middle is this far from its tile's. */

/** @type {(sprite: Sprite, x?: number, y?: number) => Prop} */
const prop = (sprite, x = 0, y = 0) => ({ sprite, x, y });

const CATALOGUE = {
  none: prop([""]),
  .../** @type {Record<keyof typeof NATURE | keyof typeof WALL_SIDE, Prop>} */ (
    Object.fromEntries(Object.entries({ ...NATURE, ...WALL_SIDE }).map(([name, sprite]) => [name, prop(sprite)]))
  ),
  bench: prop(FURNITURE.bench, 8, -2),
  bookshelf: prop(FURNITURE.bookshelf, 8, -2),
  terminal: prop(FURNITURE.terminal, 8, -2),
  hearth: prop(HEARTH, 8, 7),
  rug: prop(RUG, 0, 15),
  westStool: prop(STOOL, -2, -1),
  stool: prop(STOOL, 0, -1),
  eastStool: prop(STOOL, 2, -1),
  sconce: prop(SCONCE, 0, -2),
  banner: prop(BANNER, 0, -1),
  doorway: prop(DOORWAY),
  pipe: prop(PIPE),
  well: prop(WELL),
  tower: prop(TOWER, 0, 4),
};
export const PROPS = Object.values(CATALOGUE);
const Prop = numbered(/** @type {(keyof typeof CATALOGUE)[]} */ (Object.keys(CATALOGUE)));

const CLUTTER = [Prop.barrel, Prop.crates, Prop.fern, Prop.sacks, Prop.logs, Prop.chest];
const BANNERS = [
  { x: 2, y: 7 },
  { x: 7, y: 7 },
];
const LAMP_REACH = 5;

/** @type {Step} */
export function props(land, plan) {
  const clutter = plan.rooms.flatMap(clutterOf);
  const growing = { ...land, prop: layer(land, (x, y, at) => growth(land, plan, x, y, at)) };
  return {
    prop: filled(growing, "prop", [
      ...plan.rooms.flatMap(fittingsOf),
      ...clutter,
      ...plan.gardens.flatMap(gardenOf),
      ...each(
        plan.bays.map((bay) => ({ ...bay, height: 1 })),
        Prop.pipe,
      ),
      ...plan.districts.flatMap(({ bays, sockets }) => (sockets.length ? [] : bays.flatMap(storesOf))),
      ...each(plan.districts.flatMap(towersOf), Prop.tower),
    ]),
    structure: filled(
      land,
      "structure",
      each(
        clutter.map(([tile]) => tile),
        Structure.furniture,
      ),
    ),
  };
}

/** @type {Step} */
export function lighting(land, { rooms }) {
  const light = new Uint8Array(land.light.length);
  for (const room of rooms) {
    const lamps = [...SCONCES.map(({ x }) => ({ x, y: 1 })), { x: 4.5, y: 4 }].map((lamp) => moved(lamp, room));
    for (let y = room.y; y < room.y + room.height; y++) {
      for (let x = room.x; x < room.x + room.width; x++) {
        const nearest = Math.min(...lamps.map((lamp) => Math.hypot(lamp.x - x, lamp.y - y)));
        light[y * land.width + x] = 255 * Math.max(0, 1 - nearest / LAMP_REACH);
      }
    }
  }
  return { light };
}

/**
 * Woods thicken away from the walls.
 * @param {Land} land
 * @param {Plan} plan
 * @param {number} x
 * @param {number} y
 * @param {number} at
 */
function growth({ terrain, plot, structure, elevation }, { seed, colony, road }, x, y, at) {
  if (terrain[at] === Terrain.soil) return Prop.cabbages;
  if (terrain[at] !== Terrain.grass || structure[at] !== Structure.none) return Prop.none;
  const [roll, kind] = [chance(x, y, seed + 2), chance(x, y, seed + 3)];
  if (elevation[at] < WATER_LEVEL + 12) return roll < 0.4 ? Prop.reeds : Prop.none;
  if (roll > 0.9) return kind < 0.8 ? Prop.tuft : Prop.flowers;
  if (plot[at] !== Plot.wild || (y >= road.y && Math.abs(x - road.x) < 2)) return Prop.none;
  if (roll > 0.87) return kind < 0.7 ? Prop.bush : Prop.rock;
  // A crown is drawn two tiles north of its trunk, and must not hide a wall.
  const away = Math.min(distanceTo(colony, x, y), distanceTo(colony, x, y - 2));
  const thickness = Math.min(1, (away - 1) / 2) * (1.3 * swell(x / 6, y / 6, seed + 4) - 0.15);
  if (away < 2 || (x + y) % 2 || roll > thickness) return Prop.none;
  return swell(x / 11, y / 11, seed + 5) > 0.55 ? Prop.pine : pick([Prop.oak, Prop.elm], kind);
}

/**
 * @param {Point} room
 * @returns {[Point, number][]}
 */
function fittingsOf(room) {
  /** @type {[Point, number][]} */
  const fittings = [
    ...AGAINST_THE_WALL.flatMap((station) => each([cornerOf(FOOTPRINTS[station])], Prop[station])),
    [cornerOf(FOOTPRINTS.anvil), Prop.hearth],
    [{ x: 3, y: 5 }, Prop.rug],
    ...[Prop.westStool, Prop.eastStool, Prop.stool].flatMap((stool, seat) => each([tileOf(SPOTS.seat[seat])], stool)),
    ...each(SCONCES, Prop.sconce),
    ...each(BANNERS, Prop.banner),
    [DOOR, Prop.doorway],
  ];
  return fittings.map(([tile, kind]) => [moved(tile, room), kind]);
}

/**
 * Two or three things, by the repository.
 * @param {Plan["rooms"][number]} room
 * @returns {[Point, number][]}
 */
function clutterOf(room) {
  const first = Math.floor(chance(room.style, 0) * CLUTTER.length);
  const corners = CORNERS.slice(0, chance(room.style, 1) < 0.6 ? 3 : 2);
  return corners.map((tile, place) => [moved(tile, room), CLUTTER[(first + place) % CLUTTER.length]]);
}

/**
 * @param {Point} garden
 * @returns {[Point, number][]}
 */
function gardenOf({ x, y }) {
  const centrepiece = pick([Prop.well, Prop.oak, Prop.pine], chance(x, y));
  return [
    [{ x: x + 7, y: y + 5 }, centrepiece],
    [{ x: x + 2, y: y + 2 }, Prop.elm],
    [{ x: x + 5, y: y + 1 }, Prop.bush],
    [{ x: x + 8, y: y + 2 }, pick([Prop.logs, Prop.rock, Prop.oak], chance(y, x))],
  ];
}

/**
 * What an empty bay is used for.
 * @param {Point} bay
 * @returns {[Point, number][]}
 */
function storesOf({ x, y }) {
  return [Prop.crates, Prop.barrel, Prop.none, Prop.sacks].map((kind, place) => [{ x: x + place, y: y + 1 }, kind]);
}

/**
 * At both ends of its north wall.
 * @param {Plan["districts"][number]} district
 */
function towersOf({ walls: [north] }) {
  return north ? [cornerOf(north), { x: north.x + north.width - 1, y: north.y }] : [];
}

/** @param {Point} area */
function cornerOf({ x, y }) {
  return { x, y };
}
