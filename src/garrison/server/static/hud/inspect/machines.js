// The bay, and the connectors and background processes that stand in it.

import { CONSOLES, GENERATORS } from "../../art/machines.js";
import { LOCAL, inspectCommand } from "../../core/hosts.js";
import { roomOf } from "../../core/rooms.js";
import { bayWords, connectorSignal, portsOf, processSignal } from "../../core/standing.js";
import { bayOf, keyOf } from "../../core/things.js";
import { age, bytes, capitalised, counted, dotted, vendorName } from "../../core/words.js";
import { badge } from "../marks.js";
import {
  NOTHING,
  aside,
  chapter,
  command,
  deeds,
  entries,
  entry,
  everyAlert,
  fact,
  lastRead,
  likeness,
  link,
  note,
  roomLink,
  sessionEntries,
  sessionLink,
  troubles,
} from "./parts.js";

/** @import { BackgroundProcess, Connector } from "../../core/world.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Sheet } from "./parts.js" */

/** @type {Record<Connector["state"], string>} */
const ADVICE = {
  up: NOTHING,
  degraded: "Check the server and its sign-in, before a session gives up on it.",
  down: "Check its entry in the agent's MCP settings.",
  unused: "Nothing to do. If no agent needs it any more, take it out of the MCP settings.",
  unknown: "Nothing to do. Its state shows once a session calls it.",
};

/**
 * @param {string} id
 * @param {Scene} scene
 * @returns {Sheet | undefined}
 */
export function connectorSheet(id, scene) {
  const { now, census } = scene;
  const connector = census.connectors.get(id);
  if (!connector) return undefined;
  const { host, state, since, evidence, worktree, pid } = connector;
  const users = connector.sessions.flatMap((user) => census.sessions.get(user) ?? []);
  return {
    portrait: likeness(CONSOLES[state]),
    title: connector.name,
    subtitle: dotted("MCP connector", vendorName(connector.vendor)),
    host,
    state: [badge(connectorSignal(connector, census))],
    evidence: [capitalised(evidence ?? "none yet"), note(`Unchanged for ${age(since, now)}`)],
    facts: [
      fact("Set up for", worktree ? roomLink(roomOf(connector), scene) : "Every project"),
      fact("Process", pid === null ? "None seen" : `pid ${pid}`),
      fact("Stands in", link(bayOf(host), "Comms and power", scene)),
      chapter("Used by", sessionEntries(users, scene) || note("No session")),
    ],
    alerts: everyAlert(scene).filter(({ kind, subject }) => kind === "ConnectorDown" && subject === id),
    advice: ADVICE[state],
  };
}

/**
 * @param {string} id
 * @param {Scene} scene
 * @returns {Sheet | undefined}
 */
export function processSheet(id, scene) {
  const { census, now, act } = scene;
  const process = census.processes.get(id);
  if (!process) return undefined;
  const { host, pid, session, vendor, worktree } = process;
  const { orphaned_at: orphaned, cpu_percent: cpu, memory_bytes: memory } = process;
  return {
    portrait: likeness(orphaned ? GENERATORS.orphan : GENERATORS.owned),
    title: process.program,
    subtitle: dotted("Background process", `pid ${pid}`),
    host,
    state: [badge(processSignal(process)), aside(age(orphaned ?? process.started_at, now))],
    evidence: [
      "The process table",
      note(`Started ${age(process.started_at, now)} ago`),
      orphaned && note(`Left alone ${age(orphaned, now)} ago`),
    ],
    facts: [
      fact("Started by", session ? sessionLink(session, scene) : "Unknown", vendor && aside(vendorName(vendor))),
      fact("Worktree", worktree ? roomLink(roomOf(process), scene) : "Unknown"),
      fact("CPU", cpu === null ? "Unknown" : `${Math.round(cpu)}% of a core`),
      fact("Memory", memory === null ? "Unknown" : bytes(memory)),
      fact("Listens on", capitalised(portsOf(process)) || "No port seen"),
      fact("Stands in", link(bayOf(host), "Comms and power", scene)),
      chapter("From a terminal here", orphaned && host !== LOCAL && command(inspectCommand(host, pid), scene)),
    ],
    alerts: everyAlert(scene).filter(({ kind, subject }) => kind === "OrphanProcess" && subject === id),
    advice: orphaned ? "Inspect it. That stops nothing." : "Nothing to do. It is not an orphan.",
    deeds: orphaned && deeds(["Inspect…", () => act.cleanUp(host, [pid])], ["Keep", () => act.keep(host, pid)]),
  };
}

/**
 * Each host has its own, so an inspection of all its orphans never holds another's pids.
 * @param {string} host
 * @param {Scene} scene
 * @returns {Sheet}
 */
export function baySheet(host, scene) {
  const { census, act } = scene;
  const [connectors, processes] = [census.connectorsOn(host), census.processesOn(host)];
  const alerts = everyAlert(scene).filter((alert) => alert.subject && alert.host === host);
  const worst = alerts.find(({ silence }) => !silence);
  const failing = connectors.find(({ state }) => state === "degraded");
  const orphans = processes.filter(({ orphaned_at }) => orphaned_at).map(({ pid }) => pid);
  const inspectAll = () => act.cleanUp(host, orphans);
  const isEmpty = connectors.length + processes.length === 0;
  return {
    portrait: likeness(CONSOLES[isEmpty ? "unused" : "up"]),
    title: "Comms and power",
    subtitle: "The bay",
    host,
    state: [troubles(worst ? [worst] : []), bayWords(host, census)],
    evidence: [isEmpty ? "None has been reported" : "What each reports", lastRead(host, scene)],
    facts: [
      chapter("Connectors", connectorEntries(connectors, scene)),
      chapter("Processes", processEntries(processes, scene)),
    ],
    alerts,
    advice: failing ? `${failing.name} is degraded. ${ADVICE.degraded}` : NOTHING,
    deeds: orphans.length > 0 && deeds([`Inspect ${counted(orphans.length, "orphan")}…`, inspectAll]),
  };
}

/**
 * @param {Connector[]} connectors
 * @param {Scene} scene
 */
export function connectorEntries(connectors, scene) {
  return entries(
    connectors.map((connector) => {
      const name = link(keyOf("connector", connector.id), connector.name, scene);
      return entry(connector.id, name, vendorName(connector.vendor), connectorSignal(connector, scene.census));
    }),
  );
}

/**
 * @param {BackgroundProcess[]} processes
 * @param {Scene} scene
 */
export function processEntries(processes, scene) {
  return entries(
    processes.map((process) => {
      const name = link(keyOf("process", process.id), process.program, scene);
      return entry(process.id, name, portsOf(process) || `pid ${process.pid}`, processSignal(process));
    }),
  );
}
