// A load box for each host. It stands in for the one of this machine while there are others.

import { ageWords, fogCount, hostName, hostSignal, isFogged, worstFirst } from "../core/hosts.js";
import { keyOf } from "../core/things.js";
import { h, kept } from "./dom.js";
import { loadPanel } from "./load.js";
import { icon, toned } from "./marks.js";

/** @import { Host } from "../core/world.js" */
/** @import { Scene } from "./scene.js" */

// With more hosts than this, the figures of each take one line.
const FEW = 2;

/** @param {Scene} scene */
export function hostsPanel(scene) {
  const hosts = worstFirst([...scene.census.hosts.values()]);
  const boxes = hosts.map((host) => kept(host.name, box, factsOf(host, scene)));
  return [
    h(
      "header",
      {},
      h("h2", { tabindex: -1 }, "Hosts", h("span.count", {}, String(hosts.length))),
      h("span.note", {}, fogCount(scene.world.hosts)),
    ),
    h(hosts.length > FEW ? "ul.scroller.brief" : "ul.scroller", {}, ...boxes),
  ];
}

/**
 * @param {Host} host
 * @param {Scene} scene
 */
function factsOf(host, { now, act }) {
  const { name, mode, link, load, problem } = host;
  return { name, mode, link, load, problem, act, age: ageWords(host, now), alarm: isFogged(host) && hostSignal(host) };
}

/** @param {ReturnType<typeof factsOf>} facts */
function box({ name, mode, link, load, problem, age, alarm, act }) {
  const key = keyOf("host", name);
  const why = problem ?? (link === "connected" ? "No reading of its load yet" : "Nothing is known of its load");
  return h(
    "li.host",
    { onclick: () => act.visit(key), vars: toned(alarm ? alarm.colour : "dim"), "data-host": name, "data-link": link },
    h(
      "p.heading",
      {},
      alarm && icon(alarm),
      h("button.name.cut", { "data-key": key, title: hostName(name) }, hostName(name)),
      h("span.mode.dim", {}, mode),
      h("span.age", {}, age),
    ),
    ...(load ? loadPanel(load) : [h("p.why.dim", { title: why }, why)]),
  );
}
