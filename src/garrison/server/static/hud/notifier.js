// Browser notifications. The server decides what is due; each page shows what has come since it was opened.

import { printable } from "../core/words.js";
import { recall, remember } from "../link/memory.js";
import { h } from "./dom.js";

/** @import { World } from "../core/world.js" */

const KEY = "garrison.notify";
const BLOCKED = "The browser blocks notifications from this page. Allow them in its site settings, then try again.";

/**
 * @param {(alert: string) => void} open What a click on a notification does.
 * @param {(failure: string | null) => void} changed
 */
export function notifier(open, changed) {
  const isPossible = "Notification" in window;
  let isWanted = recall(KEY) === "true";
  let seen = /** @type {Set<string> | null} */ (null);
  const isOn = () => isPossible && isWanted && Notification.permission === "granted";

  async function toggle() {
    const wish = !isOn();
    isWanted = wish && (await Notification.requestPermission()) === "granted";
    remember(KEY, isWanted ? "true" : null);
    changed(wish && !isWanted ? BLOCKED : null);
  }

  return {
    button() {
      const title = "Show this browser's notifications when something needs you";
      return isPossible && h("button.plate", { onclick: toggle, "aria-pressed": isOn(), title }, "Notify");
    },

    /** @param {World} world */
    see({ notifications }) {
      const before = seen;
      seen = new Set(notifications.map(({ id }) => id));
      if (!before || !isOn()) return;
      for (const { id, alert_id, title, body } of notifications.filter((each) => !before.has(each.id))) {
        // With the tag, two open pages make one notification.
        const text = body.split("\n").map(printable).join("\n");
        const shown = new Notification(printable(title), { body: text, tag: id, icon: "favicon.svg" });
        shown.onclick = () => {
          focus();
          open(alert_id);
        };
      }
    },
  };
}
