// Whether motion is reduced: as the system says, unless the user has said otherwise on this page.

import { recall, remember } from "../link/memory.js";

const SYSTEM = matchMedia("(prefers-reduced-motion: reduce)");
const KEY = "garrison.reducedMotion";

/** @param {() => void} changed */
export function motionSetting(changed) {
  let chosen = recall(KEY);
  // Kept, since Chromium sends no event for a change that a frame has already read from `matches`.
  let system = SYSTEM.matches;
  SYSTEM.addEventListener("change", ({ matches }) => {
    system = matches;
    changed();
  });
  return {
    get isReduced() {
      return chosen === null ? system : chosen === "true";
    },
    toggle() {
      chosen = this.isReduced === system ? String(!this.isReduced) : null;
      remember(KEY, chosen);
      changed();
    },
  };
}
