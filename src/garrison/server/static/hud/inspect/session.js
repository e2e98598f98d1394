import { LOCAL } from "../../core/hosts.js";
import { OUTFITS, STATIONS } from "../../core/posts.js";
import { roomOf } from "../../core/rooms.js";
import { ACTIVITIES, activityDetail } from "../../core/signals.js";
import { keyOf } from "../../core/things.js";
import { age, bytes, counted, dotted, duration, dutyOf, vendorName } from "../../core/words.js";
import { alertsAbout } from "../../core/world.js";
import { h } from "../dom.js";
import { badge, face } from "../marks.js";
import { context } from "./context.js";
import { connectorEntries, processEntries } from "./machines.js";
import {
  aside,
  chapter,
  deeds,
  everyAlert,
  fact,
  link,
  note,
  recentFiles,
  roomLink,
  sessionEntries,
  sessionLink,
  troubles,
  withCode,
} from "./parts.js";

/** @import { Post } from "../../core/posts.js" */
/** @import { Activity, Session } from "../../core/world.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Sheet } from "./parts.js" */

const SUBAGENTS_SHOWN = 8;
/** @type {Record<string, string>} */
const SOURCES = { vendor: "The CLI's own status", process: "The process table", transcript: "Its transcript" };
/** @type {Record<Activity, string>} */
const ADVICE = {
  awaiting_input: "Answer in its terminal.",
  working: "Nothing to do. It is at work.",
  idle: "Nothing to do. It is ready for a prompt.",
  ended: "Nothing to do. It has ended, and will leave the map.",
  unknown: "Look at its terminal: Garrison cannot tell what it is doing.",
};

/**
 * @param {string} id
 * @param {Scene} scene
 * @returns {Sheet | undefined}
 */
export function sessionSheet(id, scene) {
  const { now, world } = scene;
  const post = scene.census.posts.get(id);
  if (!post) return undefined;
  const { session } = post;
  const { vendor, host, activity, outfit } = session;
  const isSubagent = session.parent_id !== null;
  const raised = scene.census.troublesOf(id).filter(({ kind }) => kind !== "AgentAwaitingInput");
  return {
    portrait: face(vendor, isSubagent, outfit, 3),
    title: session.name,
    subtitle: dotted(vendorName(vendor), isSubagent && "subagent", dutyOf(session)),
    host,
    state: [troubles(raised), badge(ACTIVITIES[activity]), aside(activityDetail(session, now))],
    evidence: [
      SOURCES[session.activity_source] ?? session.activity_source,
      note(`Last record ${age(session.last_record_at, now)} ago`),
    ],
    facts: [
      ...whereabouts(post, scene),
      ...kin(session, scene),
      denials(session, now),
      usage(session),
      context(session, now),
      taxLink(rootOf(session, scene)),
      reach(session, scene),
      files(session),
      subagents(session, scene),
      chapter(
        "Connectors",
        connectorEntries(
          world.connectors.filter(({ sessions }) => sessions.includes(id)),
          scene,
        ),
      ),
      chapter(
        "Processes",
        processEntries(
          world.processes.filter((process) => process.session === id),
          scene,
        ),
      ),
      details(session, now),
    ],
    alerts: alertsAbout(everyAlert(scene), session),
    advice: isSubagent && activity === "idle" ? "Nothing to do. It has finished." : ADVICE[activity],
  };
}

/**
 * @param {Post} post
 * @param {Scene} scene
 */
function whereabouts({ session, room, station }, scene) {
  const { world, now, census } = scene;
  const leases = world.leases.filter((lease) => lease.session === session.id);
  return [
    fact(
      "Where",
      roomLink(room, scene),
      station !== "seat" && aside("at the "),
      station !== "seat" && link(keyOf(station, room), STATIONS[station].word.toLowerCase(), scene),
    ),
    fact(
      "Lease",
      ...leases.map((lease) =>
        h(
          "div",
          { key: lease.worktree },
          link(keyOf("anvil", roomOf(lease)), census.roomName(roomOf(lease)), scene),
          aside(`${duration(Date.parse(lease.expires_at) - now)} left`),
        ),
      ),
    ),
  ];
}

/**
 * @param {Session} session
 * @param {Scene} scene
 */
function kin({ id, parent_id, handoff_from, role, outfit }, scene) {
  const heirs = scene.world.sessions.filter((other) => other.handoff_from === id);
  return [
    fact("Parent", parent_id && sessionLink(parent_id, scene)),
    fact("Outfit", outfit && OUTFITS[outfit].word, outfit && note(role ?? OUTFITS[outfit].meaning)),
    fact("Handoff from", handoff_from && sessionLink(handoff_from, scene)),
    fact("Picked up by", ...heirs.map((heir) => h("div", { key: heir.id }, sessionLink(heir.id, scene)))),
  ];
}

/**
 * @param {Session} session
 * @param {number} now
 */
function denials(session, now) {
  const lines = session.denials.map(({ guard, count, last_at }) =>
    h("div", { key: guard }, `${counted(count, "time")} by ${guard}`, aside(`last ${age(last_at, now)} ago`)),
  );
  return fact("Denied", ...lines);
}

/** @param {Session} session */
function usage({ cpu_percent: cpu, memory_bytes: memory, pid, parent_id, process_shared }) {
  if (pid === null || parent_id) return [];
  const figures = dotted(
    `CPU ${cpu === null ? "unknown" : `${Math.round(cpu)}%`}`,
    memory === null ? "memory unknown" : bytes(memory),
  );
  return fact(
    "Uses",
    figures,
    note(process_shared ? "With the sessions that share its process" : "With all that it started"),
  );
}

/** @param {Session} root Its subagents' usage counts as its own. */
function taxLink({ id, host }) {
  // The usage page reads this machine's history only.
  if (host !== LOCAL) return [];
  const href = `usage.html${location.search}#${new URLSearchParams({ session: id })}`;
  return fact("Usage", h("a.link", { href }, "Cost and context tax"));
}

/**
 * A subagent has no terminal of its own, so the way to it is the way to its root.
 * @param {Session} session
 * @param {Scene} scene
 */
function reach(session, scene) {
  const root = rootOf(session, scene);
  const { host, pid, terminal, tmux_pane: pane, sprint } = root;
  const there = host === LOCAL ? "" : ` on ${host}`;
  if (sprint) {
    return chapter("Reach it", h("code", {}, `garrison sprint status ${sprint}`), there, note("It has no terminal."));
  }
  const where = dotted(pid === null ? "No process seen" : `pid ${pid}${there}`, terminal, pane && `tmux pane ${pane}`);
  const isThere = root.activity !== "ended";
  return chapter(
    "Reach it",
    root !== session && note("Through ", sessionLink(root.id, scene)),
    where,
    root.process_shared && note("Other sessions share this process."),
    isThere && deeds(["Jump to it", () => scene.act.jump(session.id)]),
    scene.jumped?.session === session.id && h("p", { role: "status" }, ...withCode(scene.jumped.message)),
  );
}

/**
 * @param {Session} session
 * @param {Scene} scene
 * @returns {Session}
 */
function rootOf(session, scene) {
  const parent = session.parent_id && scene.census.sessions.get(session.parent_id);
  return parent ? rootOf(parent, scene) : session;
}

/** @param {Session} session */
function files({ edited_files, worktree, history_complete }) {
  return chapter(
    "Edited",
    ...recentFiles(edited_files, worktree),
    edited_files.length === 0 && note("None seen"),
    !history_complete && note("Some may be missing: the middle of this long transcript was not read."),
  );
}

/**
 * @param {Session} session
 * @param {Scene} scene
 */
function subagents({ id }, scene) {
  const isSpent = (/** @type {Session} */ { activity }) => Number(activity === "idle" || activity === "ended");
  const own = scene.world.sessions.filter(({ parent_id }) => parent_id === id);
  const shown = own.toReversed().sort((a, b) => isSpent(a) - isSpent(b));
  const more = shown.splice(SUBAGENTS_SHOWN).length;
  return chapter("Subagents", sessionEntries(shown, scene), more > 0 && note(`and ${more} more in the roster`));
}

/**
 * @param {Session} session
 * @param {number} now
 */
function details({ id, model, worktree, branch, cwd, started_at }, now) {
  return [
    ...chapter("Details", h("code", { title: "Its id" }, id)),
    ...fact("Model", model ?? "Unknown"),
    ...fact("Worktree", worktree ?? "Unknown", branch && aside(branch)),
    ...fact("Folder", cwd !== worktree && cwd),
    ...fact("Started", `${age(started_at, now)} ago`),
  ];
}
