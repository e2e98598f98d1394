// What every view is given. Facts go down as fields; wishes come up through `act`.

/** @import { Alert, Silence, World } from "../core/world.js" */

/**
 * @typedef {object} Scene
 * @property {World} world
 * @property {number} now By the server's clock.
 * @property {(path: string) => string} place A worktree's short name.
 * @property {string | null} selected
 * @property {Set<string>} unfolded
 * @property {boolean} showSilenced
 * @property {string | null} failure Why the last wish was not granted.
 * @property {Actions} act
 */

/**
 * @typedef {object} Actions
 * @property {(key: string | null) => void} select
 * @property {() => void} close
 * @property {(alert: Alert) => void} choose
 * @property {(alert: Alert, silence: Silence | null) => void} silence
 * @property {(root: string) => void} toggleFold
 * @property {() => void} toggleSilenced
 * @property {() => void} dismissFailure
 */

export {};
