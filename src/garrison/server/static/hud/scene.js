// What every view is given. Facts go down as fields; wishes come up through `act`.

/** @import { Census } from "../core/census.js" */
/** @import { Silence, World } from "../core/world.js" */

/**
 * @typedef {object} Scene
 * @property {World} world
 * @property {Census} census
 * @property {number} now By the server's clock.
 * @property {boolean} foggy
 * @property {string | null} selected A key: see core/things.js.
 * @property {Set<string>} unfolded Roots that show all their subagents, and lists that show all their rows.
 * @property {boolean} showSilenced
 * @property {string | null} failure Why the last wish about an alert was not granted.
 * @property {{refusal: string | null} | null} renaming Set while the selected session's name is being edited.
 * @property {string | null} copied The command that has just gone to the clipboard.
 * @property {{session: string, message: string} | null} jumped What came of the last jump.
 * @property {Actions} act
 */

/**
 * @typedef {object} Actions
 * @property {(key: string | null) => void} select
 * @property {(key: string) => void} choose Selects it, and brings it into view.
 * @property {(key: string) => void} visit Chooses it, and takes the keyboard to its inspector.
 * @property {() => void} close
 * @property {(alert: string, silence: Silence | null) => void} silence
 * @property {() => void} startRenaming
 * @property {() => void} stopRenaming
 * @property {(session: string, name: string | null) => void} rename
 * @property {(session: string) => void} jump
 * @property {(host: string, pids: number[]) => void} cleanUp Begins with an inspection.
 * @property {(host: string, pid: number) => void} keep
 * @property {(command: string) => void} copy
 * @property {(fold: string) => void} toggleFold
 * @property {() => void} toggleSilenced
 * @property {() => void} toggleRoster
 * @property {() => void} dismissFailure
 */

export {};
