// Every station says who stands at it. The anvil adds its leases, the bookshelf its handoffs, and so on.

import { FURNITURE } from "../../art/stations.js";
import { STATIONS } from "../../core/posts.js";
import { ACTIVITIES, ALERTS, alertSignal } from "../../core/signals.js";
import { headcount } from "../../core/standing.js";
import { age, counted, duration, within } from "../../core/words.js";
import { badge } from "../marks.js";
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
/** @import { Session } from "../../core/world.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Sheet } from "./parts.js" */
/** @typedef {(worktree: string, present: Session[], scene: Scene) => Partial<Sheet>} Particulars */

/** @type {Partial<Record<Station, Particulars>>} */
const PARTICULARS = { anvil, lectern, bookshelf, terminal };

/**
 * @param {Station} station
 * @param {string} worktree
 * @param {Scene} scene
 * @returns {Sheet}
 */
export function stationSheet(station, worktree, scene) {
  const present = scene.census.standingAt(worktree, station);
  const { facts = [], ...own } = PARTICULARS[station]?.(worktree, present, scene) ?? {};
  return {
    portrait: likeness(FURNITURE[station]),
    title: STATIONS[station].word,
    subtitle: STATIONS[station].meaning,
    state: [headcount(present) || "Nobody is here"],
    evidence: evidenceOf(present, scene),
    facts: [
      fact("Room", roomLink(worktree, scene), !scene.census.rooms.has(worktree) && note("Everyone has left.")),
      chapter("Here now", sessionEntries(present, scene)),
      ...facts,
    ],
    alerts: everyAlert(scene).filter(
      (alert) =>
        present.some(({ id }) => !alert.subject && alert.sessions.includes(id)) ||
        (station === "anvil" && alert.kind === "WorktreeContested" && alert.worktree === worktree),
    ),
    advice: NOTHING,
    ...own,
  };
}

/** @type {Particulars} */
function anvil(worktree, present, scene) {
  const leases = scene.world.leases.filter((lease) => lease.worktree === worktree);
  const contest = everyAlert(scene).find((alert) => alert.kind === "WorktreeContested" && alert.worktree === worktree);
  if (leases.length === 0) return { state: ["Free"], advice: "Nothing to do. Any session may edit here." };
  const holders = leases.flatMap(({ session }) => scene.census.sessions.get(session) ?? []);
  const terms = leases.map(({ session, expires_at }) =>
    entry(session, sessionLink(session, scene), `${duration(Date.parse(expires_at) - scene.now)} left`),
  );
  return {
    state: contest
      ? [badge(contest.silence ? ALERTS.WorktreeContested : alertSignal(contest)), aside(age(contest.since, scene.now))]
      : [`Held by ${leases.map(({ session }) => scene.census.nameOf(session)).join(", ")}`],
    evidence: evidenceOf(holders.length ? holders : present, scene),
    facts: [
      chapter("Leases", entries(terms)),
      chapter("Edited by both", ...recentFiles(contest?.files ?? [], worktree)),
      chapter("Edited", ...recentFiles([...new Set(leases.flatMap(({ files }) => files))], worktree)),
    ],
    advice: "Nothing to do. Give any other session that has to edit a worktree of its own.",
  };
}

/** @type {Particulars} */
function lectern(_worktree, present) {
  if (present.length === 0) return { state: ["Nobody is waiting"] };
  return {
    state: [badge(ACTIVITIES.awaiting_input), aside(counted(present.length, "session"))],
    advice: "Answer in the terminal of whoever waits here.",
  };
}

/** @type {Particulars} */
function bookshelf(worktree, present, scene) {
  const handoffs = scene.world.handoffs.filter((handoff) => handoff.worktree === worktree);
  const newest = handoffs.at(-1);
  if (!newest) return { state: ["No handoff is shelved", present.length > 0 && note(headcount(present))] };
  const path = within(newest.path, worktree);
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
function terminal(worktree, _present, scene) {
  const isHere = (/** @type {{worktree: string | null}} */ thing) => thing.worktree === worktree;
  return {
    facts: [
      chapter("Connectors", connectorEntries(scene.world.connectors.filter(isHere), scene)),
      chapter("Processes", processEntries(scene.world.processes.filter(isHere), scene)),
    ],
  };
}
