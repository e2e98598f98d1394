// The World as the server sends it: see garrison/world/model.py. Times are ISO 8601, and unknown is null.

/**
 * @typedef {"awaiting_input" | "working" | "unknown" | "idle" | "ended"} Activity
 * @typedef {"nimble" | "loaded" | "handoff" | "closeout" | "rot" | "unknown"} Stage
 * @typedef {"clear" | "snow" | "rain" | "thunderstorm" | "fog"} Weather
 * @typedef {"seen" | "snoozed" | "muted"} Silence
 * @typedef {"WorktreeContested" | "ContextRot" | "AgentAwaitingInput" | "AgentFailed" | "HandoffDue"
 *   | "TurnFinished" | "OrphanProcess" | "ConnectorDown"} AlertKind
 * @typedef {"inquisitor" | "engineer" | "scout" | "apprentice"} Outfit
 */

/**
 * @typedef {object} Session
 * @property {string} vendor
 * @property {string} id
 * @property {string} name
 * @property {string | null} parent_id
 * @property {string | null} role
 * @property {string} host
 * @property {Outfit | null} outfit A subagent's, or a worker's.
 * @property {string | null} sprint The id of the sprint whose worker it is.
 * @property {number | null} pid
 * @property {boolean} process_shared
 * @property {string | null} terminal The device of its controlling terminal.
 * @property {string | null} tmux_pane
 * @property {string | null} cwd
 * @property {string | null} worktree
 * @property {string | null} repository
 * @property {string | null} branch
 * @property {string | null} model
 * @property {Activity} activity
 * @property {string} activity_source
 * @property {string | null} tool
 * @property {string | null} waiting_for
 * @property {string | null} waiting_since
 * @property {number | null} context_tokens
 * @property {number | null} context_window
 * @property {boolean} context_window_assumed
 * @property {number} context_goal
 * @property {Stage} context_stage
 * @property {[string, number][]} context_history
 * @property {number} compactions
 * @property {string[]} edited_files Oldest first.
 * @property {boolean} history_complete
 * @property {string | null} handoff_from
 * @property {string} started_at
 * @property {string} last_record_at
 * @property {number | null} cpu_percent Of its process tree; 100 is one core.
 * @property {number | null} memory_bytes
 * @property {{guard: string, count: number, last_at: string}[]} denials The latest first.
 */

/**
 * @typedef {object} Alert
 * @property {string} id
 * @property {AlertKind} kind
 * @property {"critical" | "warning" | "notice"} severity
 * @property {string[]} sessions
 * @property {string} since
 * @property {string} summary
 * @property {string} advice
 * @property {string | null} worktree
 * @property {string[]} files
 * @property {string | null} reason
 * @property {string | null} subagent
 * @property {string | null} subject The id of the connector or process that it is about.
 * @property {Silence | null} silence
 * @property {string | null} snoozed_until
 * @property {string} host
 */

/**
 * @typedef {object} Sensor
 * @property {string} name
 * @property {string} looked_in
 * @property {"ok" | "absent" | "degraded"} health
 * @property {string | null} problem
 * @property {number} bad_lines
 */

/**
 * @typedef {object} Lease
 * @property {string} session
 * @property {string} worktree
 * @property {string | null} repository
 * @property {string[]} files
 * @property {string} expires_at
 * @property {string} host
 */

/**
 * @typedef {object} Handoff
 * @property {string} session
 * @property {string} path
 * @property {string | null} worktree
 * @property {string} at
 * @property {boolean} clean
 * @property {string} host
 */

/**
 * @typedef {object} Connector
 * @property {string} id
 * @property {string} name
 * @property {string} vendor
 * @property {string | null} worktree Null if it is configured for the user, not for a project.
 * @property {"up" | "down" | "degraded" | "unused" | "unknown"} state
 * @property {string | null} evidence
 * @property {string} since
 * @property {string[]} sessions
 * @property {number | null} pid
 * @property {string} host
 */

/**
 * @typedef {object} BackgroundProcess
 * @property {string} id
 * @property {number} pid
 * @property {string} program
 * @property {string | null} session The one that started it, which may have left the World.
 * @property {string | null} vendor
 * @property {string | null} worktree
 * @property {string} started_at
 * @property {string | null} orphaned_at
 * @property {number | null} cpu_percent
 * @property {number | null} memory_bytes
 * @property {number[]} ports
 * @property {string} host
 */

/**
 * @typedef {object} Batch
 * @property {string} id
 * @property {string} name
 * @property {string | null} worktree
 * @property {string | null} repository
 * @property {"running" | "paused" | "finished"} state
 * @property {number} done
 * @property {number | null} total
 * @property {number} needs_review
 * @property {string} started_at
 * @property {string} updated_at
 * @property {string} host
 */

/**
 * @typedef {object} Wave
 * @property {string} id
 * @property {string} name
 * @property {string} worktree
 * @property {"waiting" | "ready" | "stopped" | "merged" | "superseded"} state
 * @property {number} assignments
 * @property {number} reported
 * @property {string[]} signals The kinds of those that are open.
 * @property {string} updated_at
 * @property {string} host
 */

/**
 * @typedef {object} Host
 * @property {string} name
 * @property {"streaming" | "batch" | null} mode Null for this machine, which core/hosts.js describes as a host too.
 * @property {"connecting" | "connected" | "lost"} link
 * @property {Weather} weather
 * @property {string | null} read_at When it was last heard.
 * @property {string | null} version
 * @property {number | null} skew_s How far its clock is ahead of ours.
 * @property {string | null} problem
 * @property {string | null} advice
 * @property {string | null} retry_at
 * @property {string[]} notes
 * @property {import("./load.js").Load | null} load
 * @property {Sensor[]} sensors
 * @property {import("./quota.js").Quota[]} quotas
 */

/**
 * @typedef {object} World
 * @property {boolean} demo
 * @property {string} now
 * @property {string | null} read_at
 * @property {Weather} weather
 * @property {string} headline
 * @property {Session[]} sessions Most urgent first, each followed by its subagents.
 * @property {Alert[]} alerts
 * @property {Alert[]} silenced_alerts
 * @property {Lease[]} leases
 * @property {Handoff[]} handoffs Oldest first.
 * @property {Connector[]} connectors
 * @property {BackgroundProcess[]} processes
 * @property {Batch[]} batches
 * @property {Wave[]} waves Most urgent first.
 * @property {number} handoff_streak
 * @property {Sensor[]} sensors
 * @property {import("./load.js").Load | null} load
 * @property {import("./quota.js").Quota[]} quotas
 * @property {{id: string, alert_id: string, title: string, body: string}[]} notifications
 * @property {boolean} service The server runs from login, at an address that lasts.
 * @property {Host[]} hosts The remote ones.
 */

/**
 * @param {Alert[]} alerts
 * @param {Session} session
 */
export function alertsAbout(alerts, session) {
  return alerts.filter((alert) => alert.sessions.includes(session.id));
}
