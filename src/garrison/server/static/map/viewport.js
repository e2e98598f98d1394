// The canvas and its camera. On a wide page the camera pans and zooms over the land. On a narrow one the page
// scrolls past a colony as tall as it needs to be, and a canvas no taller than the window follows.

import { TILE, box, contains, grown } from "./land/grid.js";
import { PITCH } from "./land/workshop.js";
import { confined, fit, scaleFor, viewOf, zoomed } from "./view/camera.js";

/** @import { Box, Point } from "./land/grid.js" */
/** @import { Camera } from "./view/camera.js" */

const NARROW = matchMedia("(width < 800px)");
// With more rooms than this, a narrow page shows them at 1x.
const FEW_ROOMS = 8;
// CSS pixels above and below the colony on a narrow page. The upper ones lie under the buttons.
const PADDING = { top: 52, bottom: 32 };
const GLIDE_MS = 70;

export class Viewport {
  screen = { width: 0, height: 0, ratio: 1 };
  /** Where the buttons lie over the canvas, in its pixels. */
  controls = box(0, 0, 0, 0);
  /** @type {Camera} */
  #camera = { x: 0, y: 0, scale: 1 };
  /** @type {Point | null} */
  #gliding = null;
  // Until the user moves the camera, it keeps the whole colony in view.
  #fitting = true;
  // The banner that comes with fog takes some of the height, and the zoom must not drop for that.
  #isHeld = false;
  #hasFitted = false;
  #colony = box(0, 0, 0, 0);
  #rooms = 0;
  #covered = 0;
  // Asking the page for a size can force a layout, so it is asked only after something has changed.
  #isMeasured = false;
  // On a narrow page, the device pixels from the top of the canvas down to the colony.
  #top = 0;
  #parts;

  /** @param {{element: HTMLElement, canvas: HTMLCanvasElement, controls: HTMLElement}} parts */
  constructor(parts) {
    this.#parts = parts;
  }

  get scale() {
    return this.#camera.scale;
  }

  get view() {
    return viewOf(this.#camera, this.screen);
  }

  get isGliding() {
    return this.#gliding !== null;
  }

  /**
   * The most that fit side by side.
   * @param {number} rooms
   */
  columnsFor(rooms) {
    if (!NARROW.matches) return Infinity;
    const tile = (TILE * this.#narrowScale(rooms)) / devicePixelRatio;
    return Math.max(1, Math.floor(document.documentElement.clientWidth / (PITCH.x * tile)));
  }

  /**
   * @param {Box} colony In art pixels.
   * @param {number} rooms
   * @param {number} covered CSS pixels at the bottom that a card lies over.
   * @param {boolean} foggy
   */
  frame(colony, rooms, covered, foggy) {
    this.#isHeld = foggy && this.#hasFitted && rooms === this.#rooms && covered === this.#covered;
    this.#hasFitted &&= this.#isHeld;
    if (colony.height !== this.#colony.height || rooms !== this.#rooms) this.remeasure();
    [this.#colony, this.#rooms, this.#covered] = [colony, rooms, covered];
  }

  remeasure() {
    this.#isMeasured = false;
  }

  /**
   * Bring the canvas and the camera up to date.
   * @param {number} elapsedMs
   */
  settle(elapsedMs) {
    const [colony, isNarrow] = [this.#colony, NARROW.matches];
    if (isNarrow && this.#fitting) {
      this.#camera = { x: colony.x + colony.width / 2, y: 0, scale: this.#narrowScale(this.#rooms) };
    }
    if (!this.#isMeasured || this.screen.ratio !== devicePixelRatio) this.#measure();
    if (this.#gliding) this.#glide(this.#gliding, elapsedMs);
    if (this.#fitting && !isNarrow && !this.#isHeld)
      this.#camera = fit(colony, this.screen, this.#covered * this.screen.ratio);
    else this.#camera = confined(this.#camera, colony);
    this.#hasFitted = true;
    if (isNarrow) this.#camera.y = colony.y + (this.screen.height / 2 - this.#top) / this.scale;
  }

  fit() {
    [this.#fitting, this.#gliding, this.#isHeld] = [true, null, false];
    this.remeasure();
  }

  /** @param {Point} by In device pixels. */
  pan(by) {
    const { x, y, scale } = this.#camera;
    if (NARROW.matches) scrollBy(0, by.y / this.screen.ratio);
    if (NARROW.matches && this.#fitting) return;
    this.#take({ x: x + by.x / scale, y: y + by.y / scale, scale });
  }

  /**
   * @param {1 | -1} direction
   * @param {Point} pivot In device pixels.
   */
  zoom(direction, pivot = { x: this.screen.width / 2, y: this.screen.height / 2 }) {
    this.#take(zoomed(this.#camera, direction, pivot, this.screen));
    this.remeasure();
  }

  /**
   * Move only if it is not in view.
   * @param {Box} area In art pixels.
   * @param {boolean} jump
   */
  reveal(area, jump) {
    const middle = { x: area.x + area.width / 2, y: area.y + area.height / 2 };
    if (NARROW.matches) {
      // To the top of the window, since the inspector is about to cover the rest.
      const down = PADDING.top + ((middle.y - this.#colony.y) * this.scale) / this.screen.ratio;
      const top = this.#parts.element.getBoundingClientRect().top + down - innerHeight / 4;
      scrollBy({ top, behavior: jump ? "instant" : "smooth" });
      if (!this.#fitting) this.#camera.x = middle.x;
    } else if (!contains(grown(this.view, -TILE), middle)) {
      this.#take(jump ? { ...middle, scale: this.scale } : this.#camera);
      this.#gliding = jump ? null : middle;
    }
  }

  /** @param {Camera} camera */
  #take(camera) {
    [this.#camera, this.#fitting, this.#gliding] = [camera, false, null];
  }

  /**
   * @param {Point} goal
   * @param {number} elapsedMs
   */
  #glide(goal, elapsedMs) {
    const { x, y, scale } = confined({ ...goal, scale: this.scale }, this.#colony);
    const left = Math.exp(-elapsedMs / GLIDE_MS);
    this.#camera = { x: x + (this.#camera.x - x) * left, y: y + (this.#camera.y - y) * left, scale };
    if (Math.hypot(this.#camera.x - x, this.#camera.y - y) < 1) this.#gliding = null;
  }

  #measure() {
    const [{ element, canvas, controls }, ratio] = [this.#parts, devicePixelRatio];
    const tall = Math.ceil((this.#colony.height * this.scale) / ratio) + PADDING.top + PADDING.bottom;
    element.style.height = NARROW.matches ? `${tall}px` : "";
    this.#resize(element.clientWidth, NARROW.matches ? Math.min(tall, innerHeight) : element.clientHeight);
    const [whole, own, buttons] = [element, canvas, controls].map((part) => part.getBoundingClientRect());
    this.#top = (whole.y - own.y + PADDING.top) * ratio;
    this.controls = box(
      (buttons.x - own.x) * ratio,
      (buttons.y - own.y) * ratio,
      buttons.width * ratio,
      buttons.height * ratio,
    );
    this.#isMeasured = true;
  }

  /**
   * The canvas is a whole number of device pixels, so that the browser never has to stretch it.
   * @param {number} cssWidth
   * @param {number} cssHeight
   */
  #resize(cssWidth, cssHeight) {
    const ratio = devicePixelRatio;
    const [width, height] = [cssWidth, cssHeight].map((css) => Math.floor(css * ratio));
    if (width === this.screen.width && height === this.screen.height && ratio === this.screen.ratio) return;
    this.screen = { width, height, ratio };
    Object.assign(this.#parts.canvas, { width, height });
    Object.assign(this.#parts.canvas.style, { width: `${width / ratio}px`, height: `${height / ratio}px` });
  }

  /** @param {number} rooms */
  #narrowScale(rooms) {
    const fitting = Math.floor((document.documentElement.clientWidth * devicePixelRatio) / (PITCH.x * TILE));
    return Math.max(1, Math.min(fitting, scaleFor(rooms > FEW_ROOMS ? 1 : 2, devicePixelRatio)));
  }
}
