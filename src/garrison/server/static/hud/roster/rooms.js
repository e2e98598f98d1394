import { STATIONS } from "../../core/posts.js";
import { ALERTS, alertSignal } from "../../core/signals.js";
import { roomStanding } from "../../core/standing.js";
import { keyOf, parseKey } from "../../core/things.js";
import { capitalised } from "../../core/words.js";
import { h, kept } from "../dom.js";
import { badge, toned } from "../marks.js";

/** @import { Station } from "../../core/posts.js" */
/** @import { Room } from "../../core/rooms.js" */
/** @import { Scene } from "../scene.js" */

const ORDER = /** @type {Station[]} */ (Object.keys(STATIONS));

/** @param {Scene} scene */
export function roomRows(scene) {
  return [...scene.census.rooms.values()].map((room) => kept(room.id, row, factsOf(room, scene)));
}

/**
 * @param {Room} room
 * @param {Scene} scene
 */
function factsOf({ id, worktree, branch }, { census, selected, act }) {
  const { worst, words } = roomStanding(id, census);
  const picked = selected ? parseKey(selected) : null;
  const crewOf = (/** @type {Station} */ station) => census.standingAt(id, station).map((one) => one.name);
  return {
    ...{ id, worktree, branch, words, act },
    name: census.place(id),
    trouble: worst?.kind,
    tone: worst && alertSignal(worst).colour,
    // Joined, since facts are compared as values. No name holds a line break.
    crews: ORDER.map((station) => crewOf(station).join(", ")).join("\n"),
    isSelected: picked?.id === id,
    picked: picked?.id === id ? picked.kind : null,
  };
}

/** @param {ReturnType<typeof factsOf>} facts */
function row({ id, worktree, name, branch, words, trouble, tone, crews, picked, act }) {
  /** @param {"room" | Station} kind */
  const opens = (kind) => {
    const key = keyOf(kind, id);
    return { onclick: () => act.visit(key), "aria-current": picked === kind, "data-key": key };
  };
  const stations = crews.split("\n").map((crew, at) => {
    const { word } = STATIONS[ORDER[at]];
    const label = `${word} in ${name}: ${crew || "nobody"}`;
    return h(
      "button.station",
      { ...opens(ORDER[at]), "aria-label": label, title: label },
      h("span.cut", {}, capitalised(ORDER[at])),
      h("span.crew.cut", {}, crew),
    );
  });
  return h(
    "li.line.room",
    { vars: toned(tone ?? "panel"), "data-selected": picked === "room" },
    h(
      "span.lines",
      {},
      h("button.name.cut", { ...opens("room"), title: worktree }, name),
      h("span.dim.cut", {}, branch),
    ),
    h(
      "span.lines.standing",
      {},
      trouble && tone && badge({ ...ALERTS[trouble], colour: tone }),
      h("span.dim.cut", {}, words),
    ),
    h("span.stations", {}, ...stations),
  );
}
