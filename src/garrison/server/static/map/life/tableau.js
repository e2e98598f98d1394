// All that the map shows of one World, as plain data. Two that are equal need only one drawing.

import { takeCensus } from "../../core/census.js";
import { groupBy } from "../../core/groups.js";
import { ageWords, fogWords, hostSignal, isFogged } from "../../core/hosts.js";
import { roomOf } from "../../core/rooms.js";
import { keyOf, subjectOf } from "../../core/things.js";
import { TILE, inPixels } from "../land/grid.js";
import { cast } from "./cast.js";
import { marksOf } from "./marks.js";

/** @import { Colour } from "../../art/palette.js" */
/** @import { Census } from "../../core/census.js" */
/** @import { Connector, Host, Weather, World } from "../../core/world.js" */
/** @import { District } from "../land/district.js" */
/** @import { Box, Point } from "../land/grid.js" */
/** @import { Layout } from "../layout.js" */
/** @import { Figure, Overflow } from "./cast.js" */
/** @import { Mark } from "./marks.js" */

/**
 * @typedef {object} Workshop In art pixels, as is all below.
 * @property {Box} box
 * @property {string} room Its id.
 * @property {string} name
 * @property {string | null} branch
 * @property {boolean} vacant
 * @property {Mark | null} contest
 * @property {boolean} critical Someone in it has a critical alert.
 * @property {string | null} holder The vendor of the session whose lease holds the anvil.
 * @property {boolean} running Its terminal is in use.
 * @property {number} books Clean handoffs.
 */
/** @typedef {Point & {key: string, name: string, state: Connector["state"] | "owned" | "orphan"}} Machine */

/**
 * @typedef {object} Ward How a district stands.
 * @property {string} host
 * @property {boolean} foggy
 * @property {string} news What its sign says after its name.
 * @property {Colour} colour Of the news.
 * @property {Machine[]} machines
 * @property {number} unhoused Machines that its bay has no room for.
 */

/**
 * @typedef {object} Tableau
 * @property {Weather} weather
 * @property {Workshop[]} workshops
 * @property {Figure[]} figures
 * @property {Overflow[]} overflows
 * @property {Ward[]} wards One for each district of the plan, in its order.
 * @property {{room: string, to: string}[]} relays From a bookshelf to the key of a figure.
 * @property {Record<string, Mark>} marks By the key of what wears each, worst first.
 * @property {number | null} streak Null with no World.
 * @property {string | null} selected
 */

// After this a session has made the work its own.
const RELAY_MS = 10 * 60_000;

/** @type {Tableau} */
export const DESERTED = {
  ...{ workshops: [], figures: [], overflows: [], wards: [], relays: [], marks: {} },
  ...{ weather: "snow", streak: null, selected: null },
};

/**
 * @param {{world: World, now: number, selected: string | null}} view
 * @param {Layout} layout
 * @param {Tableau} before
 * @returns {Tableau}
 */
export function stage({ world, now, selected }, { plan }, before = DESERTED) {
  const census = takeCensus(world);
  const marks = marksOf(world, now);
  const wanted = mostWanted(world, selected, [...marks.keys()]);
  const { figures, overflows } = cast(world, plan, wanted, before.figures);
  const grave = world.alerts.filter(({ kind, severity }) => severity === "critical" && kind !== "WorktreeContested");
  const critical = new Set(grave.map(subjectOf));
  const figuresIn = groupBy(figures, ({ room }) => room);
  const present = new Set(figures.map(({ key }) => key));

  const workshops = plan.rooms.map(({ id, ...site }) => {
    const [room, inside, [lease]] = [census.rooms.get(id), figuresIn.get(id) ?? [], census.leasesIn(id)];
    return {
      ...{ box: inPixels(site), room: id, name: room?.name ?? "", branch: room?.branch ?? null },
      vacant: inside.length === 0,
      contest: marks.get(keyOf("anvil", id)) ?? null,
      critical: inside.some(({ key }) => critical.has(key)),
      holder: lease ? (census.sessions.get(lease.session)?.vendor ?? "other") : null,
      running: inside.some(({ place, working }) => place === "terminal" && working),
      books: census.handoffsIn(id).filter(({ clean }) => clean).length,
    };
  });
  const wards = plan.districts.map((district) => ({
    ...standing(/** @type {Host} */ (census.hosts.get(district.host)), now),
    ...housed(district, census, wanted),
  }));
  return {
    ...{ weather: world.weather, workshops, figures, overflows, wards, selected },
    relays: relaysOf(world, now).filter(({ room, to }) => census.rooms.has(room) && present.has(to)),
    marks: Object.fromEntries(marks),
    streak: world.handoff_streak,
  };
}

/**
 * Something in it moves without going anywhere.
 * @param {Tableau} tableau
 */
export function isLooping({ weather, figures, wards, relays, marks, workshops }) {
  return (
    weather !== "clear" ||
    relays.length > 0 ||
    figures.some(({ working, burden }) => working || burden?.stage === "rot" || burden?.stage === "handoff") ||
    wards.some(({ machines }) => machines.some(({ state }) => state === "orphan")) ||
    workshops.some(({ contest }) => contest) ||
    Object.values(marks).some(({ pulses }) => pulses)
  );
}

/**
 * What must be seen however crowded its place is, with ranks as `cast` takes them.
 * @param {World} world
 * @param {string | null} selected
 * @param {string[]} marked Worst first.
 */
function mostWanted(world, selected, marked) {
  const hasEnded = (/** @type {string} */ id) => takeCensus(world).sessions.get(id)?.activity === "ended";
  const rivals = world.alerts
    .flatMap(({ kind, sessions }) => (kind === "WorktreeContested" ? sessions : []))
    .sort((a, b) => Number(hasEnded(a)) - Number(hasEnded(b)));
  const keys = new Set([...(selected ? [selected] : []), ...rivals.map((id) => keyOf("session", id)), ...marked]);
  return new Map([...keys].map((key, place) => [key, place - keys.size]));
}

/**
 * A stream is as new as can be, so its sign has no age.
 * @param {Host} host
 * @param {number} now
 * @returns {Pick<Ward, "host" | "foggy" | "news" | "colour">}
 */
function standing(host, now) {
  const foggy = isFogged(host);
  const news = fogWords(host, now) ?? (host.mode === "batch" ? `batch, ${ageWords(host, now)}` : "");
  return { host: host.name, foggy, news, colour: foggy ? hostSignal(host).colour : "dim" };
}

/**
 * Consoles, then generators. If the bay is full, those that are wanted have a socket first.
 * @param {District} district
 * @param {Census} census
 * @param {Map<string, number>} wanted
 * @returns {Pick<Ward, "machines" | "unhoused">}
 */
function housed({ host, sockets }, census, wanted) {
  const [connectors, processes] = [census.connectorsOn(host), census.processesOn(host)];
  /** @type {Omit<Machine, "x" | "y">[]} */
  const all = [
    ...connectors.map(({ id, name, state }) => ({ key: keyOf("connector", id), name, state })),
    ...processes.map(({ id, program, orphaned_at }) => ({
      key: keyOf("process", id),
      name: program,
      state: /** @type {Machine["state"]} */ (orphaned_at ? "orphan" : "owned"),
    })),
  ];
  const queue = all.toSorted((a, b) => Number(wanted.has(b.key)) - Number(wanted.has(a.key)));
  const admitted = new Set(queue.slice(0, sockets.length));
  const machines = all
    .filter((machine) => admitted.has(machine))
    .map((machine, place) => ({ ...machine, x: Math.round(sockets[place].x * TILE), y: sockets[place].y * TILE }));
  return { machines, unhoused: all.length - machines.length };
}

/**
 * None on a lost host, where an arc that ran on would pass for a sign of life.
 * @param {World} world
 * @param {number} now
 */
function relaysOf(world, now) {
  const [{ sessions, handoffs }, { isHeard }] = [world, takeCensus(world)];
  const shelves = new Map(handoffs.map(({ session, worktree }) => [session, worktree]));
  return sessions
    .filter(({ handoff_from, started_at }) => handoff_from && now - Date.parse(started_at) < RELAY_MS)
    .filter(({ host }) => isHeard(host))
    .map(({ id, host, handoff_from, worktree }) => ({
      room: roomOf({ host, worktree: shelves.get(handoff_from ?? "") ?? worktree }),
      to: keyOf("session", id),
    }));
}
