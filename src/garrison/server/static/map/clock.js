// When to draw: every frame while something walks, on each tick while something loops, and otherwise never.

/** @typedef {number | null} Need The milliseconds until the next drawing: 0 for the next frame, null for never. */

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
      if (need === 0) wake();
      else if (need !== null) timer = setTimeout(wake, need);
    });
  }

  document.addEventListener("visibilitychange", () => (document.hidden ? stop() : wake()));
  return wake;
}
