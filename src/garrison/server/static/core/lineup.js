// Which rows the roster has. A long run leaves dozens of finished subagents, so those fold into one row.

/** @import { Session } from "./world.js" */
/** @typedef {{session: Session, depth: number}} Member */
/** @typedef {{root: Session, members: Member[], foldable: number}} Family */

const FOLD_FROM = 3;

/**
 * @param {Session[]} sessions Each followed by its subagents.
 * @param {Set<string>} unfolded Roots whose finished subagents are all wanted.
 * @param {Set<string | null>} pinned Sessions that are never folded away.
 * @returns {Family[]}
 */
export function lineup(sessions, unfolded, pinned) {
  /** @param {Member} member */
  const isSpent = ({ session, depth }) => depth > 0 && ["idle", "ended"].includes(session.activity);
  return families(sessions).map((members) => {
    const root = members[0].session;
    const spent = members.filter(isSpent).length;
    const foldable = spent >= FOLD_FROM ? spent : 0;
    if (!foldable || unfolded.has(root.id)) return { root, members, foldable };
    return { root, members: members.filter((member) => !isSpent(member) || pinned.has(member.session.id)), foldable };
  });
}

/**
 * A subagent whose parent is not listed stands as a root.
 * @param {Session[]} sessions
 */
function families(sessions) {
  /** @type {Map<string | null, number>} */
  const depths = new Map();
  /** @type {Member[][]} */
  const found = [];
  for (const session of sessions) {
    const depth = (depths.get(session.parent_id) ?? -1) + 1;
    depths.set(session.id, depth);
    if (depth === 0) found.push([]);
    found[found.length - 1].push({ session, depth });
  }
  return found;
}
