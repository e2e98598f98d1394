// When to draw: every frame while something walks, on each tick while something loops, and otherwise never.

/** @typedef {"frame" | "tick" | null} Need */

export const TICK_MS = 125;

/**
 * @param {(time: number) => Need} draw It says how soon it is needed again.
 * @returns {() => void} Asks for one drawing, however often it is called before that.
 */
export function clock(draw) {
  let [frame, timer] = [0, 0];

  function stop() {
    cancelAnimationFrame(frame);
    clearTimeout(timer);
    frame = 0;
  }

  function wake() {
    if (frame || document.hidden) return;
    stop();
    frame = requestAnimationFrame((time) => {
      frame = 0;
      const need = draw(time);
      if (need === "frame") wake();
      else if (need === "tick") timer = setTimeout(wake, TICK_MS - (time % TICK_MS));
    });
  }

  document.addEventListener("visibilitychange", () => (document.hidden ? stop() : wake()));
  return wake;
}
