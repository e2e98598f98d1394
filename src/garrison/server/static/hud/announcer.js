import { printable } from "../core/words.js";

/** @import { Fog } from "../core/freshness.js" */
/** @import { Alert } from "../core/world.js" */

const LINES_KEPT = 10;

/**
 * Tells a screen reader of each new alert and of fog, once; never of a ticking age.
 * @param {HTMLElement} region
 */
export function announcer(region) {
  /** @type {Set<string> | null} */
  let known = null;
  let wasFoggy = false;

  /** @param {string} text */
  function say(text) {
    region.appendChild(document.createElement("p")).textContent = printable(text);
    if (region.childElementCount > LINES_KEPT) region.firstElementChild?.remove();
  }

  /**
   * @param {Alert[]} alerts
   * @param {Fog | null} fog
   */
  return (alerts, fog) => {
    for (const alert of alerts) if (known && !known.has(alert.id)) say(alert.summary);
    known = new Set(alerts.map((alert) => alert.id));
    if (wasFoggy !== Boolean(fog)) say(fog ? `${fog.word}. ${fog.advice}` : "Live again.");
    wasFoggy = Boolean(fog);
  };
}
