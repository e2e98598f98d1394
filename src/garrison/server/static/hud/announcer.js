import { hostNews } from "../core/hosts.js";
import { printable } from "../core/words.js";

/** @import { Fog } from "../core/freshness.js" */
/** @import { World } from "../core/world.js" */

const LINES_KEPT = 10;

/**
 * Tells a screen reader of each new alert, of fog, and of hosts that are lost and found, once; never of a ticking age.
 * @param {HTMLElement} region
 */
export function announcer(region) {
  /** @type {Set<string> | null} */
  let known = null;
  let wasFoggy = false;
  const newsOf = hostNews();

  /** @param {string} text */
  function say(text) {
    region.appendChild(document.createElement("p")).textContent = printable(text);
    if (region.childElementCount > LINES_KEPT) region.firstElementChild?.remove();
  }

  /**
   * @param {World} world
   * @param {Fog | null} fog
   */
  return ({ alerts, hosts }, fog) => {
    for (const alert of alerts) if (known && !known.has(alert.id)) say(alert.summary);
    known = new Set(alerts.map((alert) => alert.id));
    newsOf(hosts).forEach(say);
    if (wasFoggy !== Boolean(fog)) say(fog ? `${fog.word}. ${fog.advice}` : "Live again.");
    wasFoggy = Boolean(fog);
  };
}
