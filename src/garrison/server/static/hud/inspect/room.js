import { WORKSHOP } from "../../art/shapes.js";
import { STATIONS } from "../../core/posts.js";
import { NOWHERE, isIn, locate } from "../../core/rooms.js";
import { BATCHES } from "../../core/signals.js";
import { batchProgress, roomStanding } from "../../core/standing.js";
import { keyOf } from "../../core/things.js";
import { dotted } from "../../core/words.js";
import { h } from "../dom.js";
import { waveEntries } from "../waves.js";
import { connectorEntries, processEntries } from "./machines.js";
import {
  NOTHING,
  chapter,
  entries,
  entry,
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
/** @import { Placed } from "../../core/rooms.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Sheet } from "./parts.js" */

/**
 * The map keeps a room standing for a while after the World has dropped it, so a vacant one has a sheet too.
 * @param {string} id
 * @param {Scene} scene
 * @returns {Sheet}
 */
export function roomSheet(id, scene) {
  const { world, census } = scene;
  const [room, { host, worktree }] = [census.rooms.get(id), locate(id)];
  const { sessions, batches, worst, words } = roomStanding(id, census);
  const siblings = census.roomsOn(host).filter((other) => other !== room && other.repository === room?.repository);
  const isHere = (/** @type {Placed} */ thing) => isIn(thing, id);
  const stations = /** @type {Station[]} */ (Object.keys(STATIONS)).map((station) => {
    const names = census.standingAt(id, station).map(({ name }) => name);
    return entry(station, link(keyOf(station, id), STATIONS[station].word, scene), names.join(", "));
  });
  const sorting = batches.map((batch) => {
    const name = link(keyOf("batch", batch.id), batch.name, scene);
    return entry(batch.id, name, batchProgress(batch).words, BATCHES[batch.state]);
  });
  return {
    portrait: likeness(WORKSHOP),
    title: census.roomName(id),
    subtitle: dotted("Room", room?.branch),
    host,
    state: [troubles(worst ? [worst] : []), words, !room && note("Everyone has left.")],
    evidence: evidenceOf(sessions, host, scene),
    facts: [
      fact("Worktree", worktree === NOWHERE ? "Not known for those who stand here" : worktree),
      fact("Beside", ...siblings.map((other) => h("div", { key: other.id }, roomLink(other.id, scene)))),
      chapter("Sessions", sessionEntries(sessions, scene)),
      chapter("Waves", waveEntries(id, scene)),
      chapter("Batches", entries(sorting)),
      chapter("Stations", entries(stations)),
      chapter("Connectors", connectorEntries(world.connectors.filter(isHere), scene)),
      chapter("Processes", processEntries(world.processes.filter(isHere), scene)),
    ],
    alerts: census.alertsIn(id),
    advice: NOTHING,
  };
}
