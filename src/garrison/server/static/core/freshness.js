// Whether the picture can be believed. One that cannot must never pass for calm.

import { duration } from "./words.js";

/** @import { World } from "./world.js" */
/** @typedef {"connecting" | "open" | "dropped" | "refused"} Link */
/** @typedef {{world: World, receivedAt: number}} Frame */
/** @typedef {{word: string, age: string, advice: string}} Fog */

// The server speaks at least every 3 s.
export const SILENCE_LIMIT_MS = 8000;

/**
 * Ages go by the server's clock, which through a tunnel is not ours.
 * @param {Frame} frame
 * @param {number} clock
 */
export function serverNow({ world, receivedAt }, clock) {
  return Date.parse(world.now) + Math.max(0, clock - receivedAt);
}

/**
 * @param {Link} link
 * @param {Frame | null} frame
 * @param {number} clock
 * @returns {Fog | null}
 */
export function fogOver(link, frame, clock) {
  const advice = "Garrison does not answer. If it has stopped, start it again: this page reconnects by itself.";
  if (!frame) return link === "dropped" ? { word: "Disconnected", age: "No update yet", advice } : null;
  const { world, receivedAt } = frame;
  const updatedAt = (world.weather === "fog" && world.read_at) || world.now;
  const age = `Last update ${duration(serverNow(frame, clock) - Date.parse(updatedAt))} ago`;
  if (link !== "open" || clock - receivedAt > SILENCE_LIMIT_MS) return { word: "Disconnected", age, advice };
  if (world.weather !== "fog") return null;
  return { word: "Stale", age, advice: "Garrison is running, but it has no fresh reading of some agents." };
}

/**
 * @param {Link} link
 * @param {World | undefined} world
 * @param {Fog | null} fog
 */
export function tabTitle(link, world, fog) {
  const news = link === "refused" ? "Locked" : (fog?.word ?? world?.headline);
  return [news, world?.demo && "Demo", "Garrison"].filter(Boolean).join(" · ");
}
