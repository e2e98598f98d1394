// A host: how it is heard, and all that it has of its own.

import { SHAPES } from "../../art/shapes.js";
import { LOCAL, ageWords, fogWords, hostName, hostSignal, isFogged, skewWords } from "../../core/hosts.js";
import { alertSignal } from "../../core/signals.js";
import { bayWords, hostHeadcount, roomStanding } from "../../core/standing.js";
import { bayOf, keyOf } from "../../core/things.js";
import { age, capitalised, dotted, duration } from "../../core/words.js";
import { h } from "../dom.js";
import { loadPanel } from "../load.js";
import { badge, picture } from "../marks.js";
import { quotaPanel } from "../quota.js";
import { lookouts, sensorAdvice } from "./gatehouse.js";
import { NOTHING, aside, chapter, entries, entry, everyAlert, fact, link, note, roomLink, withCode } from "./parts.js";

/** @import { Host } from "../../core/world.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Sheet } from "./parts.js" */

const MODES = {
  streaming: "A connection that stays open",
  batch: "A new connection for each reading",
  local: "Its own files and processes",
};

/**
 * @param {string} name
 * @param {Scene} scene
 * @returns {Sheet | undefined}
 */
export function hostSheet(name, scene) {
  const { census, now } = scene;
  const host = census.hosts.get(name);
  if (!host) return undefined;
  const { mode, read_at, problem, retry_at, notes, load } = host;
  return {
    portrait: picture(SHAPES.keep, isFogged(host) ? "unknown" : "paperShade", 4),
    title: hostName(name),
    subtitle: dotted("Host", mode),
    state: [badge(hostSignal(host)), note(hostHeadcount(host, census))],
    evidence: [MODES[mode ?? "local"], note(read_at ? `Last heard ${age(read_at, now)} ago` : "Never reached")],
    facts: [
      fact("Problem", ...withCode(problem ?? "")),
      fact("Next try", retry_at && untilWords(retry_at, now)),
      fact("Garrison", name !== LOCAL && (host.version ?? "Version unknown")),
      fact("Clock", name !== LOCAL && skewWords(host.skew_s)),
      fact("Bay", link(bayOf(name), bayWords(name, census), scene)),
      chapter("Notes", entries(notes.map((text) => h("li", { key: text }, ...withCode(text))))),
      chapter("Load", ...(load ? loadPanel(load) : [])),
      chapter("Quotas", ...quotaPanel(host.quotas, now)),
      chapter("Rooms", roomEntries(name, scene)),
      chapter("Where Garrison looked", lookouts(host.sensors, census.sessionsOn(name))),
    ],
    // The way back to a host comes before anything on it.
    alerts: host.advice ? [] : everyAlert(scene).filter((alert) => alert.host === name && alert.severity !== "notice"),
    advice: host.advice ?? adviceOn(host),
  };
}

/**
 * Which host a thing is on, if there is more than one, and how old that makes what is said of it.
 * @param {string} name
 * @param {Scene} scene
 */
export function hostFact(name, scene) {
  const host = scene.census.hosts.get(name);
  if (!host || scene.world.hosts.length === 0) return [];
  const fog = fogWords(host, scene.now);
  return fact(
    "Host",
    link(keyOf("host", name), hostName(name), scene),
    fog ? note(capitalised(fog)) : host.mode === "batch" && aside(`read ${ageWords(host, scene.now)}`),
  );
}

/**
 * @param {string} time
 * @param {number} now
 */
function untilWords(time, now) {
  const left = Date.parse(time) - now;
  return left < 1000 ? "Now" : `In ${duration(left)}`;
}

/**
 * @param {string} host
 * @param {Scene} scene
 */
function roomEntries(host, scene) {
  return entries(
    scene.census.roomsOn(host).map(({ id }) => {
      const { words, worst } = roomStanding(id, scene.census);
      return entry(id, roomLink(id, scene), words, worst && alertSignal(worst));
    }),
  );
}

/** @param {Host} host */
function adviceOn(host) {
  if (host.link !== "connected") return "Nothing to do yet. Garrison keeps trying to reach it.";
  return sensorAdvice(host.sensors) ?? (isFogged(host) ? "Check on its agents in their terminals." : NOTHING);
}
