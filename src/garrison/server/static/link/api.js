// EventSource cannot send an Authorization header, so the stream is read with fetch.

import { SILENCE_LIMIT_MS } from "../core/freshness.js";
import { eventSplitter } from "./events.js";
import { unpatcher } from "./patches.js";

/** @import { Inspection, StopReport } from "../core/cleanup.js" */
/** @import { Silence, World } from "../core/world.js" */
/**
 * @template T
 * @typedef {{answer: T | null, failure: string | null}} Reply
 */

export const SNOOZE_MINUTES = 15;
const RETRY_MS = 1000;
// A stop waits out a grace period.
const CLEANUP_MS = 60_000;

/**
 * Reconnects for as long as the token is not refused.
 * @param {string | null} token
 * @param {(world: World) => void} onWorld
 * @param {(link: "dropped" | "refused") => void} onLoss
 */
export async function follow(token, onWorld, onLoss) {
  // What cannot go into a header would fail like a server that is down.
  while (token && /^[\w-]+$/.test(token) && (await listen(token, onWorld)) === "dropped") {
    onLoss("dropped");
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  onLoss("refused");
}

/**
 * @param {string} token
 * @param {(world: World) => void} onWorld
 */
async function listen(token, onWorld) {
  const hangUp = new AbortController();
  // After a sleep, or behind a dead tunnel, a stream can stay open and say nothing for ever.
  const watch = () => setTimeout(() => hangUp.abort(), SILENCE_LIMIT_MS);
  let watchdog = watch();
  try {
    const response = await fetch("api/events?patches=1", { headers: bearing(token), signal: hangUp.signal });
    if (response.status === 401) return "refused";
    if (!response.ok || !response.body) return "dropped";
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const [split, unpatch] = [eventSplitter(), unpatcher()];
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      // Each patch builds on the last, but a page that has fallen behind draws only the newest World.
      const newest = split(chunk.value)
        .map((json) => unpatch(JSON.parse(json)))
        .at(-1);
      if (newest) deliver(newest, onWorld);
    }
  } catch {
    // However the stream broke, the remedy is another one.
  } finally {
    clearTimeout(watchdog);
    hangUp.abort();
  }
  return "dropped";
}

/**
 * Our own bug goes to the console, and is not taken for a lost link.
 * @param {World} world
 * @param {(world: World) => void} onWorld
 */
function deliver(world, onWorld) {
  try {
    onWorld(world);
  } catch (error) {
    reportError(error);
  }
}

/**
 * @param {string | null} token
 * @param {string} id
 * @param {Silence | null} silence Null restores the alert.
 * @returns {Promise<string | null>} Why not, if it was not done.
 */
export function silenceAlert(token, id, silence) {
  return ask(token, `api/alerts/${encodeURIComponent(id)}`, { silence, minutes: SNOOZE_MINUTES });
}

/**
 * @param {string | null} token
 * @param {string} id
 * @param {string | null} name Null brings back the generated name.
 * @returns {Promise<string | null>} Why not, if it was not done.
 */
export function renameSession(token, id, name) {
  return ask(token, `api/sessions/${encodeURIComponent(id)}/name`, { name });
}

/**
 * @param {string | null} token
 * @param {string} id
 * @returns {Promise<string>} What was done, or where to look.
 */
export async function jumpTo(token, id) {
  const { answer, failure } = await post(token, `api/sessions/${encodeURIComponent(id)}/jump`, {});
  return failure ?? answer.message;
}

/**
 * @param {string | null} token
 * @param {string} host
 * @param {number[]} pids
 * @param {number[]} ports Those that they may be listening on.
 * @returns {Promise<Reply<Inspection>>}
 */
export function inspectOrphans(token, host, pids, ports) {
  return post(token, "api/orphans/inspect", { host, pids, allow_ports: ports }, CLEANUP_MS);
}

/**
 * @param {string | null} token
 * @param {string} host
 * @param {string} ticket The token of an inspection.
 * @returns {Promise<Reply<StopReport>>}
 */
export function stopOrphans(token, host, ticket) {
  return post(token, "api/orphans/stop", { host, token: ticket }, CLEANUP_MS);
}

/**
 * @param {string | null} token
 * @param {string} host
 * @param {number} pid
 * @returns {Promise<string | null>} Why not, if it was not done.
 */
export function keepOrphan(token, host, pid) {
  return ask(token, "api/orphans/keep", { host, pid });
}

/**
 * @param {string | null} token
 * @param {string} path
 * @param {object} wish
 */
async function ask(token, path, wish) {
  return (await post(token, path, wish)).failure;
}

/**
 * @param {string | null} token
 * @param {string} path
 * @param {object} wish
 * @returns {Promise<Reply<any>>}
 */
async function post(token, path, wish, patienceMs = SILENCE_LIMIT_MS) {
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { ...bearing(token), "Content-Type": "application/json" },
      body: JSON.stringify(wish),
      signal: AbortSignal.timeout(patienceMs),
    });
    const body = response.status === 204 ? null : await response.json();
    return response.ok ? { answer: body, failure: null } : { answer: null, failure: body.error };
  } catch {
    return { answer: null, failure: "Garrison did not answer. Try again once it is back." };
  }
}

/** @param {string | null} token */
function bearing(token) {
  return { Authorization: `Bearer ${token}` };
}
