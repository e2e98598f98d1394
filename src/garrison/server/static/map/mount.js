// The map's one door: it is shown each view of the World, and reports what the user selects.
//
// World -> layout (plots, plan, land) -> tableau (who is where, wearing what) -> crowd (walking there) -> frame.

import { h, patch } from "../hud/dom.js";
import { clock } from "./clock.js";
import { Painter } from "./draw/painter.js";
import { offscreen } from "./draw/pen.js";
import { listen } from "./gestures.js";
import { common, contains, grown, inPixels } from "./land/grid.js";
import { paintSection } from "./land/paint.js";
import { Sections } from "./land/sections.js";
import { hasShifted, layOut } from "./layout.js";
import { Crowd } from "./life/crowd.js";
import { DESERTED, isLooping, stage } from "./life/tableau.js";
import { motionSetting } from "./motion.js";
import { Targets } from "./view/targets.js";
import { Viewport } from "./viewport.js";

/** @import { World } from "../core/world.js" */
/** @import { Box, Point } from "./land/grid.js" */
/** @import { Figure } from "./life/cast.js" */
/** @typedef {{world: World | undefined, now: number, selected: string | null, foggy: boolean, covered: number}} View */

const ABOUT =
  "Colony map. Arrow keys pan, plus and minus zoom, 0 fits, N and P select pawns. The roster lists all that it shows.";
// Each step of the loops draws the whole view, so a crowded colony takes half as many.
const TICK_MS = { usual: 125, crowded: 250 };
const CROWD = 80;
// Among hundreds somebody is always walking, and frames without a pause would leave the page no time for news.
const THRONG = { figures: 300, restMs: 40 };
// After a pause, the first frame counts for no more than this.
const LONGEST_FRAME_MS = 250;

/**
 * @param {HTMLElement} element
 * @param {(key: string | null) => void} select
 */
export function mountMap(element, select) {
  const motion = motionSetting(() => {
    furnish();
    restage(true);
  });
  furnish();
  const canvas = /** @type {HTMLCanvasElement} */ (element.querySelector("canvas"));
  const controls = /** @type {HTMLElement} */ (element.querySelector(".controls"));
  const painter = new Painter(canvas);
  const viewport = new Viewport({ element, canvas, controls });
  const sections = new Sections((land, column, row) => offscreen(paintSection(land, column, row)));
  const crowd = new Crowd();
  const wake = clock(draw);

  /** @type {View} */
  let view = { world: undefined, now: 0, selected: null, foggy: false, covered: 0 };
  let layout = layOut(undefined);
  let tableau = DESERTED;
  let staged = "";
  // Whether the viewer saw the last World. If not, nobody walks to catch up with this one.
  let isWatched = false;
  let movedAt = /** @type {number | null} */ (null);
  let hovered = /** @type {string | null} */ (null);
  let targets = new Targets(tableau, layout.plan, crowd.walkers);
  sections.update(layout.land);

  function furnish() {
    /** @type {(label: string, title: string, onclick: () => void, more?: object) => import("../hud/dom.js").View} */
    const button = (label, title, onclick, more) =>
      h("button.plate", { title, "aria-label": title, onclick, ...more }, label);
    const buttons = [
      button("−", "Zoom out", () => steer(() => viewport.zoom(-1))),
      button("+", "Zoom in", () => steer(() => viewport.zoom(1))),
      button("Fit", "Fit the colony", fit),
      button("Reduce motion", "Reduce motion", () => motion.toggle(), { "aria-pressed": motion.isReduced }),
    ];
    const picture = h("canvas", { tabindex: 0, role: "application", "aria-label": ABOUT });
    patch(element, [h("div.window", {}, picture), h("div.controls", {}, ...buttons)]);
  }

  function restage(jump = false) {
    const { world, foggy, covered } = view;
    if (document.hidden || element.hidden) {
      isWatched = false;
      return;
    }
    const before = layout;
    layout = layOut(world, before, (size) => viewport.columnsFor(size));
    if (layout.land !== before.land) sections.update(layout.land);
    tableau = world ? stage({ ...view, world }, layout, tableau) : DESERTED;
    if (foggy) tableau = { ...tableau, weather: "fog" };
    const fresh = JSON.stringify([tableau, covered, devicePixelRatio]);
    jump ||= !isWatched || layout.columns !== before.columns || hasShifted(before.plan, layout.plan);
    isWatched = Boolean(world);
    if (fresh === staged && layout.land === before.land && !jump) return;
    staged = fresh;
    crowd.direct(tableau, layout, jump || motion.isReduced || foggy, stillHosts());
    targets = new Targets(tableau, layout.plan, crowd.walkers);
    viewport.frame(inPixels(layout.plan.colony), layout.size, covered, foggy);
    if (layout.columns !== before.columns) viewport.fit();
    wake();
  }

  /** Among several districts, nobody walks in one that is in fog; nor out of view, where it would only cost frames. */
  function stillHosts() {
    const { districts } = layout.plan;
    if (districts.length === 1) return new Set();
    const isUnseen = (/** @type {number} */ place) => !common(inPixels(grown(districts[place].area, 2)), viewport.view);
    return new Set(tableau.wards.filter(({ foggy }, place) => foggy || isUnseen(place)).map(({ host }) => host));
  }

  /** @param {number} time */
  function draw(time) {
    if (element.hidden) return null;
    const elapsed = Math.min(LONGEST_FRAME_MS, time - (movedAt ?? time));
    crowd.advance(elapsed);
    viewport.settle(elapsed);
    const isStill = motion.isReduced || view.foggy;
    const period = tableau.figures.length > CROWD ? TICK_MS.crowded : TICK_MS.usual;
    const { screen, scale } = viewport;
    painter.paint({
      ...{ layout, sections, tableau, walkers: crowd.walkers, targets, hovered },
      ...{ screen, scale, view: viewport.view, reducedMotion: motion.isReduced },
      controls: viewport.controls,
      tick: isStill ? 0 : Math.floor(time / period),
    });
    movedAt = crowd.isWalking || viewport.isGliding ? time : null;
    if (movedAt !== null) return tableau.figures.length > THRONG.figures && !viewport.isGliding ? THRONG.restMs : 0;
    return !isStill && isLooping(tableau) ? period - (time % period) : null;
  }

  /** Rooms move only now, and only if those that have gone have left the colony larger than it need be. */
  function fit() {
    const packed = layOut(view.world, null, () => layout.columns);
    const [now, then] = [layout, packed].map(({ plan }) => plan.rooms.length + plan.gardens.length);
    if (then < now) {
      layout = packed;
      sections.update(layout.land);
      restage(true);
    }
    steer(() => viewport.fit());
  }

  /** @param {() => void} move */
  function steer(move) {
    move();
    wake();
  }

  /** @param {Point} point On the canvas. */
  function keyAt(point) {
    const { scale, view: corner } = viewport;
    const isHit = (/** @type {{box: Box}} */ { box }) => contains(box, point);
    const ground = { x: corner.x + point.x / scale, y: corner.y + point.y / scale };
    const { badges, labels } = painter.lettering;
    return badges.find(isHit)?.badge.key ?? labels.find(isHit)?.key ?? targets.at(ground);
  }

  /** @param {string} key */
  function reveal(key) {
    const target = targets.destination(key);
    // The map may have been hidden until just now.
    viewport.remeasure();
    viewport.settle(0);
    if (target) steer(() => viewport.reveal(target, motion.isReduced));
  }

  listen(canvas, {
    pan: (by) => steer(() => viewport.pan(by)),
    zoom: (direction, pivot) => steer(() => viewport.zoom(direction, pivot)),
    fit,
    pick(point) {
      const key = keyAt(point);
      select(key);
      if (key) reveal(key);
    },
    hover(point) {
      const key = point && keyAt(point);
      canvas.classList.toggle("pointing", key !== null);
      if (key !== hovered) steer(() => (hovered = key));
    },
    step(direction) {
      const keys = tableau.figures.toSorted(byRoomAndName).map(({ key }) => key);
      const place = keys.indexOf(view.selected ?? "");
      const key = keys.at(place < 0 ? Math.min(0, direction) : (place + direction) % keys.length);
      if (!key) return;
      select(key);
      reveal(key);
    },
  });
  const remeasure = () => steer(() => viewport.remeasure());
  new ResizeObserver(() => {
    remeasure();
    restage();
  }).observe(element);
  addEventListener("resize", remeasure);
  addEventListener("scroll", remeasure);

  return {
    /** @param {View} next */
    show(next) {
      view = next;
      restage();
    },
    reveal,
  };
}

/** @type {(a: Figure, b: Figure) => number} */
function byRoomAndName(a, b) {
  return a.room.localeCompare(b.room) || a.name.localeCompare(b.name);
}
