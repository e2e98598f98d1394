// What the two steps of stopping an orphan answer: see garrison/world/cleanup.py.

/** @typedef {{pid: number, program: string, ports: number[], sockets: string[], memory_bytes: number | null}} Member */
/** @typedef {{pid: number | null, reason: string, advice: string, ports: number[]}} Refusal */

/**
 * @typedef {object} Inspection
 * @property {(Member & {children: Member[], spared: Member[]})[]} processes
 * @property {Refusal[]} refusals
 * @property {string | null} token
 * @property {string | null} expires_at
 */

/** @typedef {{stopped: (Member & {signal: string | null})[], survivors: Member[], refusals: Refusal[]}} StopReport */

// A Unix socket has no port, so this one stands for them all.
const UNIX_SOCKETS = 0;

/** @param {number[]} ports */
export function allowance(ports) {
  const numbered = ports.filter((port) => port !== UNIX_SOCKETS);
  const parts = [
    numbered.length > 0 && `${numbered.length === 1 ? "port" : "ports"} ${numbered.join(", ")}`,
    ports.includes(UNIX_SOCKETS) && "Unix sockets",
  ];
  return `Allow ${parts.filter(Boolean).join(" and ")}`;
}
