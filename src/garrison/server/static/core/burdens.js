// Context is carried. The more of it, the slower the walk; only a pawn that is closing out hurries.

/** @import { Session, Stage } from "./world.js" */
/** @typedef {{stage: Stage, share: number | null, scrolls: number, pace: number}} Burden `share` is of the goal. */

/** @type {Record<Stage, {pace: number, scrolls: (share: number) => number}>} */
const BURDENS = {
  nimble: { pace: 1, scrolls: (share) => (share < 0.25 ? 1 : 2) },
  loaded: { pace: 0.8, scrolls: (share) => (share < 0.65 ? 3 : 4) },
  handoff: { pace: 0.6, scrolls: () => 6 },
  closeout: { pace: 1.1, scrolls: () => 5 },
  rot: { pace: 0.3, scrolls: () => 8 },
  unknown: { pace: 1, scrolls: () => 0 },
};

/**
 * @param {Pick<Session, "context_stage" | "context_tokens" | "context_goal">} session
 * @returns {Burden}
 */
export function burdenOf({ context_stage: stage, context_tokens, context_goal }) {
  const share = stage === "unknown" || context_tokens === null ? null : context_tokens / context_goal;
  return { stage, share, scrolls: BURDENS[stage].scrolls(share ?? 0), pace: BURDENS[stage].pace };
}
