// The machines that a World is made of, and how far each can be believed.

import { groupBy } from "./groups.js";
import { LINKS, STALE } from "./signals.js";
import { age, duration } from "./words.js";

/** @import { Signal } from "./signals.js" */
/** @import { Host, World } from "./world.js" */

export const LOCAL = "local";
const NAMES_SAID = 3;

/**
 * This machine, and then the remote ones.
 * @param {World} world
 * @returns {Host[]}
 */
export function hostsOf({ hosts, weather, read_at, now, load, sensors, quotas }) {
  const unsaid = { mode: null, version: null, skew_s: null, problem: null, advice: null, retry_at: null, notes: [] };
  return [
    { ...unsaid, name: LOCAL, link: "connected", weather, read_at: read_at ?? now, load, sensors, quotas },
    ...hosts,
  ];
}

/** @param {string} host */
export function hostName(host) {
  return host === LOCAL ? "This machine" : host;
}

/**
 * A name that another host may have too, with its host before it, as `scp` would have it.
 * @param {string} host
 * @param {string} name
 */
export function onHost(host, name) {
  return host === LOCAL ? name : `${host}:${name}`;
}

/** @param {Host} host */
export function isFogged({ link, weather }) {
  return link !== "connected" || weather === "fog";
}

/** @param {Host} host */
export function hostSignal(host) {
  return host.link === "connected" && isFogged(host) ? STALE : LINKS[host.link];
}

/**
 * Why it lies in fog, and since when; null if it does not.
 * @param {Host} host
 * @param {number} now
 */
export function fogWords(host, now) {
  const { link, read_at } = host;
  if (link === "lost") return read_at ? `lost ${age(read_at, now)} ago` : "never reached";
  if (link === "connecting") return read_at ? `connecting, heard ${age(read_at, now)} ago` : "connecting";
  // It is heard, but what it has to say is old, and by how much we are not told.
  return isFogged(host) ? "stale" : null;
}

/**
 * How old what is shown of it is.
 * @param {Host} host
 * @param {number} now
 */
export function ageWords(host, now) {
  return fogWords(host, now) ?? (host.read_at ? `${age(host.read_at, now)} ago` : "");
}

/** @param {number | null} seconds How far its clock is ahead. */
export function skewWords(seconds) {
  if (seconds === null) return "Unknown";
  if (Math.abs(seconds) < 1) return "In step with ours";
  return `${duration(Math.abs(seconds) * 1000)} ${seconds > 0 ? "ahead of" : "behind"} ours`;
}

/**
 * "2 lost, 1 connecting"; nothing if all are heard.
 * @param {Host[]} hosts
 */
export function fogCount(hosts) {
  const counts = [LINKS.lost, LINKS.connecting, STALE].flatMap((signal) => {
    const count = hosts.filter((host) => hostSignal(host) === signal).length;
    return count ? `${count} ${signal.word.toLowerCase()}` : [];
  });
  return counts.join(", ");
}

/**
 * The lost, then the rest of those in fog, then the others; each in the order that they were named in.
 * @param {Host[]} hosts
 */
export function worstFirst(hosts) {
  const rank = (/** @type {Host} */ host) => Number(host.link !== "lost") + Number(!isFogged(host));
  return hosts.toSorted((a, b) => rank(a) - rank(b));
}

/** Given the hosts of each World in turn, it puts into sentences which have gone into fog and which have come out. */
export function hostNews() {
  /** @type {Map<string, Signal>} */
  const known = new Map();
  /** @param {Host[]} hosts */
  return (hosts) => {
    // Connecting is no news, or each new attempt on a lost host would be. Nor is being heard from the start.
    const changed = hosts.filter(
      (host) => host.link !== "connecting" && hostSignal(host) !== (known.get(host.name) ?? LINKS.connected),
    );
    for (const host of changed) known.set(host.name, hostSignal(host));
    return [...groupBy(changed, hostSignal)].map(([{ word }, all]) => {
      const names = all.length > NAMES_SAID ? `${all.length} hosts` : all.map(({ name }) => name).join(", ");
      return `${word}: ${names}.`;
    });
  };
}

/**
 * Without its host, the command would inspect whatever has that pid on this machine.
 * @param {string} host
 * @param {number} pid
 */
export function inspectCommand(host, pid) {
  const quoted = /^[\w.@:-]+$/.test(host) ? host : `'${host.replaceAll("'", `'\\''`)}'`;
  return `garrison orphans ${host === LOCAL ? "" : `--host ${quoted} `}inspect ${pid}`;
}
