import { METAL_WORKER } from "../../art/helpers.js";
import { roomOf } from "../../core/rooms.js";
import { BATCHES } from "../../core/signals.js";
import { batchProgress } from "../../core/standing.js";
import { age, counted } from "../../core/words.js";
import { badge, progress } from "../marks.js";
import { NOTHING, chapter, fact, likeness, note, roomLink } from "./parts.js";

/** @import { Batch } from "../../core/world.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Sheet } from "./parts.js" */

/**
 * @param {string} id
 * @param {Scene} scene
 * @returns {Sheet | undefined}
 */
export function batchSheet(id, scene) {
  const batch = scene.world.batches.find((other) => other.id === id);
  if (!batch) return undefined;
  const { share, words } = batchProgress(batch);
  return {
    portrait: likeness(METAL_WORKER[0]),
    title: batch.name,
    subtitle: "Classification batch",
    host: batch.host,
    state: [badge(BATCHES[batch.state])],
    evidence: ["Its own count", note(`Last update ${age(batch.updated_at, scene.now)} ago`)],
    facts: [
      fact("Where", roomLink(roomOf(batch), scene)),
      fact("Started", `${age(batch.started_at, scene.now)} ago`),
      chapter("Progress", words, progress(share), note(`${counted(batch.needs_review, "item")} set aside for review`)),
    ],
    alerts: [],
    advice: adviceOn(batch),
  };
}

/** @param {Batch} batch */
function adviceOn({ state, needs_review }) {
  if (state === "paused") return "Resume it when you want the rest classified.";
  if (state === "running") return "Nothing to do until it finishes.";
  return needs_review ? `Review the ${counted(needs_review, "item")} that it set aside.` : NOTHING;
}
