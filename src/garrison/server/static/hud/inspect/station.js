// Every station says who stands at it. The anvil adds its leases, the bookshelf its handoffs, and so on.

import { FURNITURE } from "../../art/stations.js";
import { STATIONS } from "../../core/posts.js";
import { isIn, locate } from "../../core/rooms.js";
import { ACTIVITIES, ALERTS, alertSignal } from "../../core/signals.js";
import { headcount } from "../../core/standing.js";
import { age, counted, duration, within } from "../../core/words.js";
import { badge } from "../marks.js";
import { waveEntries } from "../waves.js";
import { handoffEntries, heirOf } from "./handoffs.js";
import { connectorEntries, processEntries } from "./machines.js";
import {
  NOTHING,
  aside,
  chapter,
  entries,
  entry,
  everyAlert,
  evidenceOf,
  fact,
  likeness,
  note,
  recentFiles,
  roomLink,
  sessionEntries,
  sessionLink,
} from "./parts.js";

/** @import { Station } from "../../core/posts.js" */
/** @import { Placed } from "../../core/rooms.js" */
/** @import { Session } from "../../core/world.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Sheet } from "./parts.js" */
/** @typedef {(room: string, present: Session[], scene: Scene) => Partial<Sheet>} Particulars */

/** @type {Partial<Record<Station, Particulars>>} */
const PARTICULARS = { anvil, lectern, bookshelf, easel, terminal };

/**
 * @param {Station} station
 * @param {string} room
 * @param {Scene} scene
 * @returns {Sheet}
 */
export function stationSheet(station, room, scene) {
  const { host } = locate(room);
  const present = scene.census.standingAt(room, station);
  const { facts = [], ...own } = PARTICULARS[station]?.(room, present, scene) ?? {};
  return {
    portrait: likeness(FURNITURE[station]),
    title: STATIONS[station].word,
    subtitle: STATIONS[station].meaning,
    host,
    state: [headcount(present) || "Nobody is here"],
    evidence: evidenceOf(present, host, scene),
    facts: [
      fact("Room", roomLink(room, scene), !scene.census.rooms.has(room) && note("Everyone has left.")),
      chapter("Here now", sessionEntries(present, scene)),
      ...facts,
    ],
    alerts: everyAlert(scene).filter(
      (alert) =>
        present.some(({ id }) => !alert.subject && alert.sessions.includes(id)) ||
        (station === "anvil" && alert.kind === "WorktreeContested" && isIn(alert, room)),
    ),
    advice: NOTHING,
    ...own,
    // Neither free nor deserted: a lost host has no leases or questions that we know of.
    ...(scene.census.isHeard(host) ? {} : { state: [badge(ACTIVITIES.unknown)] }),
  };
}

/** @type {Particulars} */
function anvil(room, present, scene) {
  const [leases, { host, worktree }] = [scene.census.leasesIn(room), locate(room)];
  const contest = everyAlert(scene).find((alert) => alert.kind === "WorktreeContested" && isIn(alert, room));
  if (leases.length === 0) return { state: ["Free"], advice: "Nothing to do. Any session may edit here." };
  const holders = leases.flatMap(({ session }) => scene.census.sessions.get(session) ?? []);
  const terms = leases.map(({ session, expires_at }) =>
    entry(session, sessionLink(session, scene), `${duration(Date.parse(expires_at) - scene.now)} left`),
  );
  return {
    state: contest
      ? [badge(contest.silence ? ALERTS.WorktreeContested : alertSignal(contest)), aside(age(contest.since, scene.now))]
      : [`Held by ${leases.map(({ session }) => scene.census.nameOf(session)).join(", ")}`],
    evidence: evidenceOf(holders.length ? holders : present, host, scene),
    facts: [
      chapter("Leases", entries(terms)),
      chapter("Edited by both", ...recentFiles(contest?.files ?? [], worktree)),
      chapter("Edited", ...recentFiles([...new Set(leases.flatMap(({ files }) => files))], worktree)),
    ],
    advice: "Nothing to do. Give any other session that has to edit a worktree of its own.",
  };
}

/** @type {Particulars} */
function lectern(_room, present) {
  if (present.length === 0) return { state: ["Nobody is waiting"] };
  return {
    state: [badge(ACTIVITIES.awaiting_input), aside(counted(present.length, "session"))],
    advice: "Answer in the terminal of whoever waits here.",
  };
}

/** @type {Particulars} */
function bookshelf(room, present, scene) {
  const handoffs = scene.census.handoffsIn(room);
  const newest = handoffs.at(-1);
  if (!newest) return { state: ["No handoff is shelved", present.length > 0 && note(headcount(present))] };
  const path = within(newest.path, newest.worktree);
  return {
    state: [`${counted(handoffs.length, "handoff")} shelved`],
    evidence: [`A write to ${path}`, note(`Filed ${age(newest.at, scene.now)} ago`)],
    facts: [chapter("Handoffs", handoffEntries(handoffs, scene))],
    advice: heirOf(newest, scene)
      ? "Nothing to do. The last handoff has been picked up."
      : `If that work is to go on, have a fresh session here read \`${path}\`.`,
  };
}

/** @type {Particulars} */
function easel(room, _present, scene) {
  const stopped = scene.census.wavesIn(room).find(({ state }) => state === "stopped");
  return {
    facts: [chapter("Waves", waveEntries(room, scene))],
    advice: stopped ? `\`garrison wave status ${stopped.name}\` says how to reopen it.` : NOTHING,
  };
}

/** @type {Particulars} */
function terminal(room, _present, scene) {
  const isHere = (/** @type {Placed} */ thing) => isIn(thing, room);
  return {
    facts: [
      chapter("Connectors", connectorEntries(scene.world.connectors.filter(isHere), scene)),
      chapter("Processes", processEntries(scene.world.processes.filter(isHere), scene)),
    ],
  };
}
