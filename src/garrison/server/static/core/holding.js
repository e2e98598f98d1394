// A list that moves under the pointer turns a click on one alert into a click on another.

/** @import { Alert, World } from "./world.js" */
/** @typedef {{alert: Alert, over: boolean}} AlertRow */

/**
 * The server's order; or, with rows to hold, those rows in their places and the new ones below.
 * @param {World} world
 * @param {AlertRow[]} held
 * @returns {AlertRow[]}
 */
export function alertRows(world, held) {
  const current = new Map([...world.alerts, ...world.silenced_alerts].map((alert) => [alert.id, alert]));
  const kept = held.map(({ alert }) => ({ alert: current.get(alert.id) ?? alert, over: !current.has(alert.id) }));
  const listed = new Set(held.map(({ alert }) => alert.id));
  const added = world.alerts.filter(({ id }) => !listed.has(id));
  return [...kept, ...added.map((alert) => ({ alert, over: false }))];
}
