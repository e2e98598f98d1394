// Badges and labels, at the resolution of the screen.

import { ARROWS, aglow, plain, rimmed } from "../../art/effects.js";
import { PALETTE } from "../../art/palette.js";
import { grown } from "../land/grid.js";
import { BADGE_SIZE } from "../view/labels.js";

/** @import { Box } from "../land/grid.js" */
/** @import { Label, PlacedBadge } from "../view/labels.js" */
/** @import { Run } from "../view/signs.js" */
/** @import { Measure } from "../view/typeset.js" */
/** @import { Pen } from "./pen.js" */

const FONTS = [
  { weight: 400, px: 12 },
  { weight: 700, px: 12 },
  { weight: 700, px: 15 },
];
const PLATE = `${PALETTE.ink}e0`;
const MOST_WIDTHS = 5000;
const ARROW_FEET = { north: [7, 0], south: [7, 21], west: [-3, 12], east: [18, 12] };

// For each font, by text.
const widths = FONTS.map(() => new Map());
let measuredAt = 0;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} ratio
 * @returns {Measure}
 */
export function measurer(context, ratio) {
  for (const known of widths) if (ratio !== measuredAt || known.size > MOST_WIDTHS) known.clear();
  measuredAt = ratio;
  return (run) => {
    const known = widths[fontOf(run)];
    if (!known.has(run.text)) {
      context.font = spelled(fontOf(run), ratio);
      // A canvas has no tabular digits to ask for, but a plate as wide as noughts does not twitch as it counts.
      const spellings = [run.text, run.text.replace(/\d/g, "0")];
      known.set(run.text, Math.max(...spellings.map((text) => context.measureText(text).width)));
    }
    return known.get(run.text);
  };
}

/**
 * @param {Pen} pen
 * @param {Label[]} labels
 * @param {number} ratio
 */
export function drawLabels(pen, labels, ratio) {
  const { context } = pen;
  context.resetTransform();
  context.textBaseline = "middle";
  context.fillStyle = PLATE;
  for (const { box } of labels) context.fillRect(box.x, box.y, box.width, box.height);
  for (const { box, plate } of labels) if (plate.board) drawFrame(pen, box, Math.round(ratio));
  // Setting a font is slow, so each is set once.
  for (const font of FONTS.keys()) {
    context.font = spelled(font, ratio);
    for (const { box, plate } of labels) {
      const y = box.y + Math.round(box.height / 2 + ratio / 2);
      for (const [place, run] of plate.runs.entries()) {
        if (fontOf(run) !== font) continue;
        context.fillStyle = PALETTE[run.colour];
        context.fillText(run.text, box.x + plate.starts[place], y);
      }
    }
  }
}

/**
 * @param {Pen} pen
 * @param {PlacedBadge} badge
 * @param {number} tick
 */
export function drawBadge(pen, { badge: { mark }, box, scale, pointing }, tick) {
  pen.context.setTransform(scale, 0, 0, scale, box.x, box.y);
  const shown = (mark.pulses && tick % 8 >= 4 ? aglow : mark.urgent ? rimmed : plain)(mark.shape);
  pen.place(shown, (BADGE_SIZE - shown[0].length) >> 1, (BADGE_SIZE - shown.length) >> 1, mark.colour);
  if (pointing) pen.stand(ARROWS[pointing], ARROW_FEET[pointing][0], ARROW_FEET[pointing][1], mark.colour);
}

/**
 * Of wood, lit from the top left.
 * @param {Pen} pen
 * @param {Box} area
 * @param {number} pixel
 */
function drawFrame(pen, area, pixel) {
  const wood = grown(area, -pixel);
  pen.fill(area, "ink");
  pen.fill(wood, "wood");
  pen.fill({ ...wood, width: wood.width - 2 * pixel, height: wood.height - 2 * pixel }, "woodMid");
  pen.fill(grown(wood, -2 * pixel), "ink");
}

/**
 * Its place in `FONTS`.
 * @param {Run} run
 */
function fontOf({ bold, large }) {
  return large ? 2 : Number(Boolean(bold));
}

/**
 * @param {number} font
 * @param {number} ratio
 */
function spelled(font, ratio) {
  return `${FONTS[font].weight} ${FONTS[font].px * ratio}px system-ui, sans-serif`;
}
