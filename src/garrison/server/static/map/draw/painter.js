// One frame: the visible sections, the colony, the weather, and then labels and badges.

import { GROUNDS } from "../../art/palette.js";
import { box, grown, inPixels } from "../land/grid.js";
import { relettered, trailsOf } from "../view/damage.js";
import { BADGE_MARGIN, arrange } from "../view/labels.js";
import { CLOSE_ZOOM, badgesOf, signsOf } from "../view/signs.js";
import { Space } from "../view/space.js";
import { arcsOf, drawBrackets, drawColony } from "./colony.js";
import { drawBadge, drawLabels, measurer } from "./lettering.js";
import { Pen } from "./pen.js";
import { bankOver, drawTint, drawVeils, exposed } from "./sky.js";

/** @import { Box } from "../land/grid.js" */
/** @import { Sections } from "../land/sections.js" */
/** @import { Layout } from "../layout.js" */
/** @import { Walker } from "../life/crowd.js" */
/** @import { Tableau } from "../life/tableau.js" */
/** @import { Screen } from "../view/camera.js" */
/** @import { Lettering } from "../view/labels.js" */
/** @import { Targets } from "../view/targets.js" */
/** @import { Arc } from "./colony.js" */

/**
 * @typedef {object} Frame
 * @property {Layout} layout
 * @property {Sections<ImageBitmap>} sections
 * @property {Tableau} tableau
 * @property {Map<string, Walker>} walkers
 * @property {Targets} targets
 * @property {string | null} hovered
 * @property {Screen} screen
 * @property {Box} controls Where the buttons lie over the canvas.
 * @property {Box} view
 * @property {number} scale
 * @property {number} tick Counts the steps of every loop.
 * @property {boolean} reducedMotion
 */

// If any of these differs from the last frame's, all is drawn again. There are new targets for each new tableau.
const SETTING = /** @type {const} */ (["targets", "hovered", "screen", "controls", "scale", "tick", "reducedMotion"]);

export class Painter {
  /** @type {Lettering} */
  lettering = { badges: [], labels: [] };
  /** @type {{frame: Frame, walking: string[], trails: Box[]} | null} */
  #last = null;
  #pen;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#pen = new Pen(/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false })));
  }

  /** @param {Frame} frame */
  paint(frame) {
    const { layout, tableau, targets, walkers, screen, view, scale } = frame;
    const { context } = this.#pen;
    const zoom = scale / screen.ratio;
    const heads = zoom >= CLOSE_ZOOM ? targets.heads() : [];
    const signs = signsOf(tableau, layout.plan, targets, { zoom, hovered: frame.hovered, view });
    const lens = { view, scale, screen, measure: measurer(context, screen.ratio), reserved: [frame.controls] };
    const lettering = arrange({ badges: badgesOf(tableau, targets), signs, heads }, lens);
    const arcs = arcsOf(frame);
    const regions = this.#damage(frame, lettering, arcs) ?? [box(0, 0, screen.width, screen.height)];

    context.save();
    context.resetTransform();
    context.beginPath();
    for (const { x, y, width, height } of regions) context.rect(x, y, width, height);
    context.clip();
    const damage = new Space(screen);
    for (const region of regions) damage.take(region);
    this.#paintWorld(frame, arcs, damage);
    const isWanted = (/** @type {Box} */ { x, y, width, height }, margin = 0) =>
      !damage.isFree(x - margin, y - margin, x + width + margin, y + height + margin);
    drawLabels(
      this.#pen,
      lettering.labels.filter((label) => isWanted(label.box)),
      screen.ratio,
    );
    for (const badge of lettering.badges) {
      if (isWanted(badge.box, BADGE_MARGIN * badge.scale)) drawBadge(this.#pen, badge, frame.tick);
    }
    context.restore();

    const walking = [...walkers.values()].filter(({ route }) => route.length).map(({ figure }) => figure.key);
    this.#last = { frame, walking, trails: trailsOf(walking, walkers, arcs) };
    this.lettering = lettering;
  }

  /**
   * What has changed since the last frame, in device pixels; null for all of it.
   * @param {Frame} frame
   * @param {Lettering} lettering
   * @param {Arc[]} arcs
   */
  #damage(frame, lettering, arcs) {
    const [last, { view, scale }] = [this.#last, frame];
    if (!last || SETTING.some((name) => frame[name] !== last.frame[name])) return null;
    if (view.x !== last.frame.view.x || view.y !== last.frame.view.y) return null;
    const trails = [...last.trails, ...trailsOf(last.walking, frame.walkers, arcs)];
    return [
      ...trails.map(({ x, y, width, height }) =>
        box((x - view.x) * scale, (y - view.y) * scale, width * scale, height * scale),
      ),
      ...relettered(this.lettering, lettering),
    ];
  }

  /**
   * @param {Frame} frame
   * @param {Arc[]} arcs
   * @param {Space} damage
   */
  #paintWorld(frame, arcs, damage) {
    const { layout, tableau, view, scale } = frame;
    const [pen, { context }] = [this.#pen, this.#pen];
    /** @param {Box} area In art pixels. */
    function isWanted({ x, y, width, height }) {
      const left = (x - view.x) * scale;
      const top = (y - view.y) * scale;
      return !damage.isFree(left, top, left + width * scale, top + height * scale);
    }
    pen.aim(view, scale);
    context.fillStyle = GROUNDS.grass[0];
    context.fillRect(view.x, view.y, view.width + 1, view.height + 1);
    for (const { picture, x, y } of frame.sections.within(view)) {
      if (isWanted(box(x, y, picture.width, picture.height))) context.drawImage(picture, x, y);
    }

    const sky = { weather: tableau.weather, over: exposed(tableau.weather, layout.land, view) };
    // A storm darkens the ground, and not those who cross it.
    if (sky.weather !== "fog") drawTint(context, sky);
    drawColony(pen, frame, arcs, isWanted);
    if (sky.weather === "fog") drawTint(context, sky);
    if (!frame.reducedMotion) drawVeils(context, sky, frame.tick);
    for (const [place, { foggy }] of tableau.wards.entries()) {
      const { area } = layout.plan.districts[place];
      if (!foggy || sky.weather === "fog" || !isWanted(inPixels(grown(area, 2)))) continue;
      const bank = bankOver(area);
      drawTint(context, bank);
      if (!frame.reducedMotion) drawVeils(context, bank, frame.tick);
    }
    const selected = frame.targets.get(tableau.selected ?? "");
    if (selected) drawBrackets(pen, selected);
  }
}
