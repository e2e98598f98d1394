// A mouse that was left lying on the list must not keep a new alarm from the top.
const POINTER_RESTS_MS = 20_000;

/**
 * @param {HTMLElement} element
 * @param {() => void} onLeave
 * @returns {() => boolean} Whether a pointer is at work on it.
 */
export function watchPointer(element, onLeave) {
  let movedAt = -Infinity;
  element.addEventListener("pointermove", () => (movedAt = performance.now()));
  element.addEventListener("pointerleave", () => {
    movedAt = -Infinity;
    onLeave();
  });
  return () => performance.now() - movedAt < POINTER_RESTS_MS;
}

/**
 * Up, Down, Home and End move among the buttons that match.
 * @param {HTMLElement} list
 * @param {string} selector
 */
export function arrowKeys(list, selector) {
  list.addEventListener("keydown", (event) => {
    const stops = /** @type {HTMLElement[]} */ ([...list.querySelectorAll(selector)]);
    const at = stops.findIndex((stop) => stop === event.target);
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: stops.length - 1 }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    stops[to]?.focus();
  });
}

/**
 * A key on its own, and not as part of what someone types.
 * @param {KeyboardEvent} event
 * @param {string} key In lower case.
 */
export function isShortcut(event, key) {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
  // Autofill sends key events that have no key.
  return event.key?.toLowerCase() === key && isPlain && !isTyping;
}

/**
 * @param {Element} panel
 * @param {string} selector
 */
export function focusIn(panel, selector) {
  const found = /** @type {HTMLElement | null} */ (panel.querySelector(selector));
  found?.focus({ preventScroll: true });
  return found;
}

/**
 * Takes the keyboard into a panel, and afterwards back to where it came from.
 * @param {HTMLElement} panel
 */
export function excursion(panel) {
  /** @type {Element | null} */
  let origin = null;
  return {
    /** Call it before the selection changes, which may remove the control in use. */
    begin() {
      if (!panel.contains(document.activeElement)) origin = document.activeElement;
    },
    /** @param {() => void} close */
    end(close) {
      const wasInside = panel.contains(document.activeElement);
      close();
      if (!wasInside || !(origin instanceof HTMLElement)) return;
      // The session list is built afresh when it comes back, so a row is found again by its key.
      const { key } = origin.dataset;
      if (origin.isConnected) origin.focus({ preventScroll: true });
      else if (key) focusIn(document.body, `[data-key="${CSS.escape(key)}"]`)?.scrollIntoView({ block: "nearest" });
    },
  };
}

/**
 * If `change` removes the focused control, the keyboard stays in its panel.
 * @param {() => void} change
 */
export function keepingFocus(change) {
  const focused = document.activeElement;
  const homes = [focused?.closest("li"), focused?.closest("section, main"), document.querySelector("main")];
  change();
  if (!focused || focused.isConnected) return;
  for (const home of homes) {
    // Never a button that silences: a second Enter would hit an alert that nobody has read.
    const heir = home?.isConnected && home.querySelector(".choose, .name, [tabindex]");
    if (heir instanceof HTMLElement) return heir.focus({ preventScroll: true });
  }
}
