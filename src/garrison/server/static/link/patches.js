// The server sends only what this stream has not had yet: see garrison/server/patches.py.

/** @import { World } from "../core/world.js" */

/** Makes Worlds of a stream's patches. It must be given every one, in order. */
export function unpatcher() {
  /** @type {Record<string, any>} */
  let before = {};
  /** @param {Record<string, any>} patch */
  return (patch) => {
    const fields = Object.entries(patch).map(([name, value]) => [
      name,
      Array.isArray(value) ? value.map((item) => (typeof item === "number" ? before[name][item] : item)) : value,
    ]);
    before = Object.fromEntries(fields);
    return /** @type {World} */ (before);
  };
}
