// A World's cross-references. They are worked out once for each World, however many rows and seconds use them, so
// that nothing which is done for every session or room has to search a list.

import { groupBy } from "./groups.js";
import { hostsOf, onHost } from "./hosts.js";
import { postsOf } from "./posts.js";
import { locate, roomNamer, roomOf, roomsOf } from "./rooms.js";

/** @import { Station } from "./posts.js" */
/** @import { Alert, Session, World } from "./world.js" */
/** @typedef {ReturnType<typeof count>} Census */

/** @type {WeakMap<World, Census>} */
const taken = new WeakMap();

/** @param {World} world */
export function takeCensus(world) {
  const census = taken.get(world) ?? count(world);
  taken.set(world, census);
  return census;
}

/** @param {World} world */
function count(world) {
  const [sessions, rooms, posts] = [byId(world.sessions), roomsOf(world), postsOf(world)];
  const occupantsOf = lookUp(posts.values(), ({ room }) => [room]);
  const roomsOn = lookUp(rooms.values(), ({ host }) => [host]);
  const unheard = new Set(world.hosts.filter(({ link }) => link !== "connected").map(({ name }) => name));
  // An orphan or a connector names the sessions that it touches, but is not their state.
  const sufferers = (/** @type {Alert} */ alert) => (alert.subject ? [] : alert.sessions);

  /** @type {Map<string, (worktree: string) => string>} */
  const namers = new Map();

  /** @param {string} room */
  function roomName(room) {
    const known = rooms.get(room);
    if (known) return known.name;
    const { host, worktree } = locate(room);
    const nameOf = namers.get(host) ?? roomNamer(roomsOn(host).map((other) => other.worktree));
    namers.set(host, nameOf);
    return nameOf(worktree);
  }

  return {
    ...{ sessions, rooms, posts, occupantsOf, roomsOn, roomName },
    /** This machine first. */
    hosts: new Map(hostsOf(world).map((host) => [host.name, host])),
    /**
     * If not, what it has is unknown, which is not to say that it has none.
     * @param {string} host
     */
    isHeard: (host) => !unheard.has(host),
    connectors: byId(world.connectors),
    processes: byId(world.processes),
    sessionsOn: lookUp(world.sessions, ({ host }) => [host]),
    connectorsOn: lookUp(world.connectors, ({ host }) => [host]),
    processesOn: lookUp(world.processes, ({ host }) => [host]),
    batchesIn: lookUp(world.batches, (batch) => [roomOf(batch)]),
    wavesIn: lookUp(world.waves, (wave) => [roomOf(wave)]),
    leasesIn: lookUp(world.leases, (lease) => [roomOf(lease)]),
    handoffsIn: lookUp(world.handoffs, (handoff) => (handoff.worktree ? [roomOf(handoff)] : [])),
    /** Those raised in a room or by anyone who stands in it, worst first and the silenced last. */
    alertsIn: lookUp([...world.alerts, ...world.silenced_alerts], (alert) => [
      alert.worktree && roomOf(alert),
      ...sufferers(alert).map((id) => posts.get(id)?.room),
    ]),
    /** The alerts that a session itself has raised, worst first. */
    troublesOf: lookUp(world.alerts, (alert) => (alert.severity === "notice" ? [] : sufferers(alert))),
    /** The alerts about a connector or a process, worst first. */
    faultsOf: lookUp(world.alerts, ({ subject }) => [subject]),
    /** @type {(room: string, station: Station) => Session[]} */
    standingAt: (room, station) => occupantsOf(room).flatMap((post) => (post.station === station ? post.session : [])),
    /**
     * A session that has left the World is known only by its id.
     * @param {string} id
     */
    nameOf: (id) => sessions.get(id)?.name ?? id.slice(0, 8),
    /**
     * A room's name, for a list that holds those of several hosts.
     * @param {string} room
     */
    place: (room) => onHost(locate(room).host, roomName(room)),
  };
}

/**
 * @template {{id: string}} T
 * @param {T[]} things
 */
function byId(things) {
  return new Map(things.map((thing) => [thing.id, thing]));
}

/**
 * Finds things by any of their keys. It is built when first used, since most views need only a few of these.
 * @template T
 * @param {Iterable<T>} things
 * @param {(thing: T) => (string | null | undefined)[]} keysOf
 * @returns {(key: string) => T[]}
 */
function lookUp(things, keysOf) {
  const filed = () => [...things].flatMap((thing) => [...new Set(keysOf(thing))].map((key) => ({ key, thing })));
  /** @type {Map<unknown, {thing: T}[]> | undefined} */
  let index;
  return (wanted) => {
    index ??= groupBy(filed(), ({ key }) => key);
    return index.get(wanted)?.map(({ thing }) => thing) ?? [];
  };
}
