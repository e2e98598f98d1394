// What the server sends: see garrison/server/usage.py. Days are local, and unknown is null.

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {number} calls
 * @property {number} input Without the cache.
 * @property {number} output
 * @property {number} cache_read
 * @property {number} cache_write
 * @property {number | null} cost_usd Null if any of its calls has no price.
 * @property {number} known_cost_usd Of the calls that have one.
 * @property {number} tax_tokens
 * @property {number | null} tax_usd
 * @property {number | null} peak_context_tokens
 * @property {string} [vendor] A session's, as are the next two.
 * @property {string} [project]
 * @property {string} [last_at]
 */

/**
 * @typedef {object} Report
 * @property {string} by
 * @property {string | null} since
 * @property {string | null} until
 * @property {Row[]} rows
 * @property {Row} total
 * @property {string[]} unpriced_models
 */

/** @typedef {{vendors: Record<string, Row[]>}} Days */

/**
 * @typedef {object} Turn
 * @property {string} at
 * @property {number | null} context_tokens
 * @property {number} goal_tokens
 * @property {number} tax_tokens
 * @property {number | null} tax_usd
 */

/**
 * @typedef {object} SessionTax
 * @property {string} session
 * @property {string} vendor
 * @property {string} project
 * @property {Row} total With its subagents.
 * @property {number} subagents
 * @property {Turn[]} turns
 */

/**
 * @typedef {object} ScanState
 * @property {boolean} running
 * @property {number} done_bytes
 * @property {number | null} total_bytes
 * @property {string | null} failure
 * @property {string | null} finished_at
 * @property {string[]} problems
 * @property {number} bad_lines
 * @property {boolean} demo
 */

export {};
