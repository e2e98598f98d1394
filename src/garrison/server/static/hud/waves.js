// Waves, in the rail and in the inspectors of their room and its easel.

import { LOCAL } from "../core/hosts.js";
import { roomOf } from "../core/rooms.js";
import { WAVES } from "../core/signals.js";
import { keyOf } from "../core/things.js";
import { age, dotted } from "../core/words.js";
import { h } from "./dom.js";
import { command, link, note } from "./inspect/parts.js";
import { badge } from "./marks.js";

/** @import { Wave } from "../core/world.js" */
/** @import { Child } from "./dom.js" */
/** @import { Scene } from "./scene.js" */

/** @param {Scene} scene */
export function wavesPanel(scene) {
  const { waves } = scene.world;
  if (waves.length === 0) return [];
  const rows = waves.map((wave) =>
    row(wave, link(keyOf("easel", roomOf(wave)), wave.name, scene), scene.census.place(roomOf(wave))),
  );
  return [
    h("header", {}, h("h2", {}, "Waves", h("span.count", {}, String(waves.length)))),
    h("ul.waves.scroller", {}, ...rows),
  ];
}

/**
 * @param {string} room
 * @param {Scene} scene
 */
export function waveEntries(room, scene) {
  const rows = scene.census
    .wavesIn(room)
    .map((wave) =>
      row(
        wave,
        h("strong", {}, wave.name),
        `${age(wave.updated_at, scene.now)} ago`,
        command(`garrison wave status ${wave.name}`, scene),
        wave.host !== LOCAL && note(`Run that on ${wave.host}.`),
      ),
    );
  return rows.length > 0 && h("ul.waves", {}, ...rows);
}

/**
 * @param {Wave} wave
 * @param {Child} name
 * @param {string} detail
 * @param {Child[]} more
 */
function row(wave, name, detail, ...more) {
  return h(
    "li",
    { key: wave.id, "data-wave": wave.name },
    h("p.wave", {}, h("span.cut", { title: wave.name }, name), badge(WAVES[wave.state])),
    h("p.dim.cut", {}, dotted(`${wave.reported} of ${wave.assignments} reported`, detail)),
    wave.signals.length > 0 && h("p.signals", {}, `Signals: ${wave.signals.join(", ")}`),
    ...more,
  );
}
