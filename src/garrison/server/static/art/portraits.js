// The head and shoulders of a pawn, for the HUD.

import { remembered } from "./compose.js";
import { BODIES } from "./helpers.js";
import { bare, coatOf } from "./pawns.js";

const bust = remembered((/** @type {string} */ coat) => bare(coat, "south", false).slice(0, 16));

/**
 * @param {string} vendor
 * @param {boolean} isSubagent
 * @param {import("../core/world.js").Outfit | null} [outfit]
 */
export function portrait(vendor, isSubagent, outfit = null) {
  const coat = coatOf(vendor);
  return { sprite: isSubagent || outfit ? BODIES[outfit ?? "apprentice"] : bust(coat), coat };
}
