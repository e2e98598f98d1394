// Turns the pointer and the keyboard into wishes. Points are in device pixels of the canvas.

/** @import { Point } from "./land/grid.js" */

/**
 * @typedef {object} Wishes
 * @property {(by: Point) => void} pan
 * @property {(direction: 1 | -1, pivot?: Point) => void} zoom
 * @property {() => void} fit
 * @property {(at: Point) => void} pick
 * @property {(at: Point | null) => void} hover
 * @property {(direction: 1 | -1) => void} step To the next pawn, or the one before.
 */

// In CSS pixels.
const DRAG_FROM = 4;
const KEY_STRIDE = 64;
// A touchpad sends many small turns for one notch of a wheel.
const WHEEL_NOTCH = 50;
const WHEEL_REST_MS = 180;
const PINCH_STEP = 1.35;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Wishes} wishes
 */
export function listen(canvas, wishes) {
  /** @param {MouseEvent} event */
  const pointOf = ({ offsetX, offsetY }) => ({ x: offsetX * devicePixelRatio, y: offsetY * devicePixelRatio });
  // A drag is measured against the window, since on a narrow page it scrolls the canvas under itself.
  /** @param {MouseEvent} event */
  const gripOf = ({ clientX, clientY }) => ({ x: clientX * devicePixelRatio, y: clientY * devicePixelRatio });
  /** @type {Map<number, Point>} */
  const down = new Map();
  let [dragged, spread, turned, zoomedAt] = [false, 0, 0, -Infinity];

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, gripOf(event));
    [dragged, spread] = [down.size > 1, 0];
  });
  canvas.addEventListener("pointermove", (event) => {
    const [at, last] = [gripOf(event), down.get(event.pointerId)];
    if (!last) return wishes.hover(pointOf(event));
    dragged ||= Math.hypot(at.x - last.x, at.y - last.y) > DRAG_FROM * devicePixelRatio;
    if (!dragged) return;
    down.set(event.pointerId, at);
    if (down.size === 1) return wishes.pan({ x: last.x - at.x, y: last.y - at.y });
    const [a, b] = down.values();
    const apart = Math.hypot(a.x - b.x, a.y - b.y);
    spread ||= apart;
    if (Math.max(apart / spread, spread / apart) < PINCH_STEP) return;
    const own = pointOf(event);
    wishes.zoom(apart > spread ? 1 : -1, { x: own.x - at.x + (a.x + b.x) / 2, y: own.y - at.y + (a.y + b.y) / 2 });
    spread = apart;
  });
  canvas.addEventListener("pointerup", (event) => {
    if (down.delete(event.pointerId) && !dragged) wishes.pick(pointOf(event));
  });
  canvas.addEventListener("pointercancel", (event) => down.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => wishes.hover(null));

  canvas.addEventListener(
    "wheel",
    (event) => {
      // Where the page itself scrolls, the wheel is the page's.
      if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
      event.preventDefault();
      if (event.timeStamp - zoomedAt < WHEEL_REST_MS) return;
      turned += event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * WHEEL_NOTCH;
      if (Math.abs(turned) < WHEEL_NOTCH) return;
      wishes.zoom(turned < 0 ? 1 : -1, pointOf(event));
      [turned, zoomedAt] = [0, event.timeStamp];
    },
    { passive: false },
  );

  /** @type {(x: number, y: number) => () => void} */
  const stride = (x, y) => () =>
    wishes.pan({ x: x * KEY_STRIDE * devicePixelRatio, y: y * KEY_STRIDE * devicePixelRatio });
  /** @type {Record<string, () => void>} */
  const keys = {
    ...{ ArrowLeft: stride(-1, 0), ArrowRight: stride(1, 0), ArrowUp: stride(0, -1), ArrowDown: stride(0, 1) },
    ...{ "+": () => wishes.zoom(1), "=": () => wishes.zoom(1), "-": () => wishes.zoom(-1), 0: wishes.fit },
    ...{ n: () => wishes.step(1), p: () => wishes.step(-1) },
  };
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  });
}
