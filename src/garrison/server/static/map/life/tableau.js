// All that the map shows of one World, as plain data. Two that are equal need only one drawing.

import { keyOf, subjectOf } from "../../core/things.js";
import { findSession } from "../../core/world.js";
import { TILE, inPixels } from "../land/grid.js";
import { cast } from "./cast.js";
import { marksOf } from "./marks.js";

/** @import { Connector, Weather, World } from "../../core/world.js" */
/** @import { Box, Point } from "../land/grid.js" */
/** @import { Layout } from "../layout.js" */
/** @import { Figure, Overflow } from "./cast.js" */
/** @import { Mark } from "./marks.js" */

/**
 * @typedef {object} Workshop In art pixels, as is all below.
 * @property {Box} box
 * @property {string} worktree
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
 * @typedef {object} Tableau
 * @property {Weather} weather
 * @property {Workshop[]} workshops
 * @property {Figure[]} figures
 * @property {Overflow[]} overflows
 * @property {Machine[]} machines
 * @property {number} unhoused Machines that the bay has no room for.
 * @property {{worktree: string, to: string}[]} relays From a bookshelf to the key of a figure.
 * @property {Record<string, Mark>} marks By the key of what wears each, worst first.
 * @property {number | null} streak Null with no World.
 * @property {string | null} selected
 */

// After this a session has made the work its own.
const RELAY_MS = 10 * 60_000;

/** @type {Tableau} */
export const DESERTED = {
  ...{ workshops: [], figures: [], overflows: [], machines: [], relays: [], marks: {} },
  ...{ weather: "snow", unhoused: 0, streak: null, selected: null },
};

/**
 * @param {{world: World, now: number, selected: string | null}} view
 * @param {Layout} layout
 * @param {Tableau} before
 * @returns {Tableau}
 */
export function stage({ world, now, selected }, { rooms, plan }, before = DESERTED) {
  const marks = marksOf(world, now);
  const hasEnded = (/** @type {string} */ id) => findSession(world, id)?.activity === "ended";
  const rivals = world.alerts
    .flatMap(({ kind, sessions }) => (kind === "WorktreeContested" ? sessions : []))
    .sort((a, b) => Number(hasEnded(a)) - Number(hasEnded(b)));
  const wanted = [...(selected ? [selected] : []), ...rivals.map((id) => keyOf("session", id)), ...marks.keys()];
  const { figures, overflows } = cast(world, plan, wanted, before.figures);
  const grave = world.alerts.filter(({ kind, severity }) => severity === "critical" && kind !== "WorktreeContested");
  const critical = new Set(grave.map(subjectOf));
  const vendors = new Map(world.sessions.map(({ id, vendor }) => [id, vendor]));

  const workshops = plan.rooms.map(({ worktree, ...site }) => {
    const inside = figures.filter((figure) => figure.worktree === worktree);
    const lease = world.leases.find((each) => each.worktree === worktree);
    return {
      ...{ box: inPixels(site), worktree, name: rooms.get(worktree)?.name ?? "" },
      branch: rooms.get(worktree)?.branch ?? null,
      vacant: inside.length === 0,
      contest: marks.get(keyOf("anvil", worktree)) ?? null,
      critical: inside.some(({ key }) => critical.has(key)),
      holder: lease ? (vendors.get(lease.session) ?? "other") : null,
      running: inside.some(({ place, working }) => place === "terminal" && working),
      books: world.handoffs.filter((handoff) => handoff.clean && handoff.worktree === worktree).length,
    };
  });
  const machines = housed(world, plan.sockets, wanted);
  return {
    ...{ weather: world.weather, workshops, figures, overflows, machines, selected },
    unhoused: world.connectors.length + world.processes.length - machines.length,
    relays: relaysOf(world, now).filter(
      ({ worktree, to }) => rooms.has(worktree) && figures.some(({ key }) => key === to),
    ),
    marks: Object.fromEntries(marks),
    streak: world.handoff_streak,
  };
}

/**
 * Something in it moves without going anywhere.
 * @param {Tableau} tableau
 */
export function isLooping({ weather, figures, machines, relays, marks, workshops }) {
  return (
    weather !== "clear" ||
    relays.length > 0 ||
    figures.some(({ working, burden }) => working || burden?.stage === "rot" || burden?.stage === "handoff") ||
    machines.some(({ state }) => state === "orphan") ||
    workshops.some(({ contest }) => contest) ||
    Object.values(marks).some(({ pulses }) => pulses)
  );
}

/**
 * Consoles, then generators. If the bay is full, those that are wanted have a socket first.
 * @param {World} world
 * @param {Point[]} sockets
 * @param {string[]} wanted
 * @returns {Machine[]}
 */
function housed({ connectors, processes }, sockets, wanted) {
  /** @type {Omit<Machine, "x" | "y">[]} */
  const all = [
    ...connectors.map(({ id, name, state }) => ({ key: keyOf("connector", id), name, state })),
    ...processes.map(({ id, program, orphaned_at }) => ({
      key: keyOf("process", id),
      name: program,
      state: /** @type {Machine["state"]} */ (orphaned_at ? "orphan" : "owned"),
    })),
  ];
  const queue = all.toSorted((a, b) => Number(wanted.includes(b.key)) - Number(wanted.includes(a.key)));
  const admitted = new Set(queue.slice(0, sockets.length));
  return all
    .filter((machine) => admitted.has(machine))
    .map((machine, place) => ({ ...machine, x: Math.round(sockets[place].x * TILE), y: sockets[place].y * TILE }));
}

/**
 * @param {World} world
 * @param {number} now
 */
function relaysOf({ sessions, handoffs }, now) {
  return sessions
    .filter(({ handoff_from, started_at }) => handoff_from && now - Date.parse(started_at) < RELAY_MS)
    .map(({ id, handoff_from, worktree }) => ({
      worktree: handoffs.findLast(({ session }) => session === handoff_from)?.worktree ?? worktree ?? "",
      to: keyOf("session", id),
    }));
}
