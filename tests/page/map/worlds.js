// Small Worlds, with only the fields that the map reads.

import { layOut } from "../../../src/garrison/server/static/map/layout.js";
import { stage } from "../../../src/garrison/server/static/map/life/tableau.js";

export const NOW = Date.parse("2026-03-01T09:00:00Z");

const LISTS = "sessions alerts silenced_alerts leases handoffs connectors processes batches waves".split(" ");

export const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString();

export function session(id, fields = {}) {
  return {
    ...{ id, name: id, vendor: "claude", host: "local", worktree: "/shop", repository: null, branch: "main" },
    ...{ parent_id: null, denials: [] },
    ...{ activity: "working", tool: "read", outfit: null, handoff_from: null, started_at: ago(60) },
    ...{ context_stage: "nimble", context_tokens: 20_000, context_goal: 250_000, ...fields },
  };
}

export function alert(kind, sessions, fields = {}) {
  return { kind, sessions, severity: "warning", since: ago(250), host: "local", worktree: "/shop", ...fields };
}

/** What names no host is on this machine. */
export function world(fields = {}) {
  const lists = LISTS.map((name) => [name, (fields[name] ?? []).map((thing) => ({ host: "local", ...thing }))]);
  return { now: ago(0), weather: "clear", handoff_streak: 0, hosts: [], ...fields, ...Object.fromEntries(lists) };
}

export function host(name, fields = {}) {
  return { name, mode: "streaming", link: "connected", weather: "clear", read_at: ago(1), ...fields };
}

/** One session in each of so many rooms, and some machines. */
export function colony(rooms, machines = 0) {
  return world({
    sessions: Array.from({ length: rooms }, (_, room) => session(`s${room}`, { worktree: `/room${room}` })),
    connectors: Array.from({ length: machines }, (_, id) => ({ id: `c${id}`, name: `server${id}`, state: "up" })),
  });
}

export function staged(fields, { selected = null, before } = {}) {
  const shown = world(fields);
  const layout = layOut(shown, before?.layout);
  return { layout, tableau: stage({ world: shown, now: NOW, selected }, layout, before?.tableau) };
}
