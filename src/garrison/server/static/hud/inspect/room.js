import { WORKSHOP } from "../../art/shapes.js";
import { alertsIn } from "../../core/census.js";
import { STATIONS } from "../../core/posts.js";
import { NOWHERE } from "../../core/rooms.js";
import { BATCHES } from "../../core/signals.js";
import { batchProgress, roomStanding } from "../../core/standing.js";
import { keyOf } from "../../core/things.js";
import { dotted } from "../../core/words.js";
import { h } from "../dom.js";
import { connectorEntries, processEntries } from "./machines.js";
import {
  NOTHING,
  chapter,
  entries,
  entry,
  everyAlert,
  evidenceOf,
  fact,
  likeness,
  link,
  note,
  roomLink,
  sessionEntries,
  troubles,
} from "./parts.js";

/** @import { Station } from "../../core/posts.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Sheet } from "./parts.js" */

/**
 * The map keeps a room standing for a while after the World has dropped it, so a vacant one has a sheet too.
 * @param {string} worktree
 * @param {Scene} scene
 * @returns {Sheet}
 */
export function roomSheet(worktree, scene) {
  const { world, census } = scene;
  const room = census.rooms.get(worktree);
  const { sessions, batches, worst, words } = roomStanding(worktree, world, census);
  const siblings = [...census.rooms.values()].filter(
    (other) => other !== room && other.repository === room?.repository,
  );
  const isHere = (/** @type {{worktree: string | null}} */ thing) => thing.worktree === worktree;
  const stations = /** @type {Station[]} */ (Object.keys(STATIONS)).map((station) => {
    const names = census.standingAt(worktree, station).map(({ name }) => name);
    return entry(station, link(keyOf(station, worktree), STATIONS[station].word, scene), names.join(", "));
  });
  const sorting = batches.map((batch) => {
    const name = link(keyOf("batch", batch.id), batch.name, scene);
    return entry(batch.id, name, batchProgress(batch).words, BATCHES[batch.state]);
  });
  return {
    portrait: likeness(WORKSHOP),
    title: census.place(worktree),
    subtitle: dotted("Room", room?.branch),
    state: [troubles(worst ? [worst] : []), words, !room && note("Everyone has left.")],
    evidence: evidenceOf(sessions, scene),
    facts: [
      fact("Worktree", worktree === NOWHERE ? "Not known for those who stand here" : worktree),
      fact("Beside", ...siblings.map((other) => h("div", { key: other.worktree }, roomLink(other.worktree, scene)))),
      chapter("Sessions", sessionEntries(sessions, scene)),
      chapter("Batches", entries(sorting)),
      chapter("Stations", entries(stations)),
      chapter("Connectors", connectorEntries(world.connectors.filter(isHere), scene)),
      chapter("Processes", processEntries(world.processes.filter(isHere), scene)),
    ],
    alerts: alertsIn(everyAlert(scene), worktree, census),
    advice: NOTHING,
  };
}
