// What the two steps of stopping an orphan answer: see garrison/world/cleanup.py.

/** @typedef {{pid: number, program: string, ports: number[], memory_bytes: number | null}} Member */
/** @typedef {{pid: number | null, reason: string, advice: string, ports: number[]}} Refusal */

/**
 * @typedef {object} Inspection
 * @property {(Member & {children: Member[]})[]} processes
 * @property {Refusal[]} refusals
 * @property {string | null} token
 * @property {string | null} expires_at
 */

/** @typedef {{stopped: (Member & {signal: string | null})[], survivors: Member[], refusals: Refusal[]}} StopReport */

export {};
