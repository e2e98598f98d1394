import { roomOf } from "../../core/rooms.js";
import { age, within } from "../../core/words.js";
import { h } from "../dom.js";
import { aside, entries, note, roomLink, sessionLink } from "./parts.js";

/** @import { Handoff } from "../../core/world.js" */
/** @import { Scene } from "../scene.js" */

const SHOWN = 6;

/**
 * @param {Handoff} handoff
 * @param {Scene} scene
 */
export function heirOf({ session }, { world }) {
  return world.sessions.find(({ handoff_from }) => handoff_from === session);
}

/**
 * The newest first.
 * @param {Handoff[]} handoffs
 * @param {Scene} scene
 */
export function handoffEntries(handoffs, scene) {
  /** @param {Handoff} handoff */
  const line = (handoff) => {
    const { session, path, worktree, clean, at } = handoff;
    const heir = heirOf(handoff, scene);
    return h(
      "li.handoff",
      { key: `${session} ${path}`, "data-clean": clean },
      sessionLink(session, scene),
      heir && aside("to "),
      heir && sessionLink(heir.id, scene),
      aside(`· ${clean ? "clean" : "not clean"} · ${age(at, scene.now)} ago`),
      note(worktree && roomLink(roomOf(handoff), scene), worktree && " · ", within(path, worktree)),
    );
  };
  return entries(handoffs.slice(-SHOWN).reverse().map(line));
}
