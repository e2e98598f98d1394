// Pawns, subagents and batch workers, with what they carry.

import { contextBar, progressBar } from "../../art/bars.js";
import { UNDERFOOT, bearer } from "../../art/bearers.js";
import { METAL_WORKER, subagent } from "../../art/helpers.js";
import * as loads from "../../art/loads.js";
import { coatOf, pawn } from "../../art/pawns.js";
import { STAGES } from "../../core/signals.js";
import { LECTERN_DEPTH } from "../land/workshop.js";

/** @import { Walker } from "../life/crowd.js" */
/** @import { Mark } from "../life/marks.js" */
/** @import { Pen } from "./pen.js" */

const FADED = 0.55;
const TETHER_GAP = 4;
const STOOL_HEIGHT = 2;

/**
 * What lies on the floor under a figure.
 * @param {Pen} pen
 * @param {Walker} walker
 * @param {Walker | undefined} parent
 * @param {Mark | undefined} mark
 */
export function drawUnderfoot(pen, { x, y, figure }, parent, mark) {
  if (parent) {
    const steps = Math.floor(Math.hypot(parent.x - x, parent.y - y) / TETHER_GAP);
    const points = Array.from({ length: steps }, (_, step) => ({
      x: x + ((parent.x - x) * step) / steps,
      y: y - 2 + ((parent.y - y) * step) / steps,
    }));
    pen.dot(
      points.map((point) => ({ x: point.x, y: point.y + 1 })),
      "outline",
      1,
    );
    pen.dot(points, coatOf(figure.vendor), 1);
  }
  if (mark?.urgent) pen.stand(loads.HALO, x, y + 5, mark.colour);
}

/**
 * @param {Pen} pen
 * @param {Walker} walker
 * @param {number} tick
 */
export function drawFigure(pen, walker, tick) {
  const { figure, facing, x } = walker;
  const isWalking = walker.route.length > 0;
  const isBusy = figure.working && !isWalking;
  // Not all in step.
  const beat = (tick >> 1) + figure.slot;
  const isSeated = figure.place === "seat" && !isWalking;
  const lift = isSeated ? STOOL_HEIGHT : Number(isWalking ? tick % 2 : isBusy && beat % 4 === 0);
  const y = walker.y - lift;
  if (!figure.burden) {
    const worker = bearer(METAL_WORKER[isBusy ? beat % 2 : 0], null, 0, 0, progressBar(figure.progress ?? null));
    return pen.stand(worker, x, walker.y + UNDERFOOT);
  }

  const { stage, scrolls, share } = figure.burden;
  const isFaded = figure.faded || walker.leaving;
  // A subagent is too small to carry a load that does not matter.
  const isLaden = !figure.outfit || !(stage === "nimble" || stage === "unknown");
  const behind = facing === "west" ? 1 : -1;
  const body = figure.outfit ? subagent(figure.outfit, facing === "west") : pawn(figure.vendor, facing, isSeated);
  const bar = isLaden && !walker.leaving ? contextBar(share, STAGES[stage].colour) : null;
  if (isFaded) pen.context.globalAlpha = FADED;
  const whole = bearer(body, isLaden ? scrolls : null, behind, lift, isBehindLectern(walker) ? null : bar);
  pen.stand(whole, x, walker.y + UNDERFOOT, coatOf(figure.vendor));
  if (bar && isBehindLectern(walker)) pen.stand(bar, x, walker.y + LECTERN_DEPTH + 5);

  const fall = (tick + 4) % 10;
  if (stage === "rot") pen.stand(loads.PAGE, x + behind * (21 + (fall & 2)), y - 16 + 2 * fall);
  if (stage === "handoff") pen.stand(loads.SWEAT, x - behind * 9, y - 16 + (beat % 3));
  if (figure.filing) pen.stand(loads.GILDED_BOOK, x + 8, y - (isWalking ? 5 : 17));
  else if (isBusy && figure.place === "anvil" && !figure.outfit && (facing === "east" || facing === "west")) {
    pen.stand(loads.HAMMERS[facing][beat % 2], x - behind * 9, y - 3 - 3 * (1 - (beat % 2)));
  }
  if (isFaded) pen.context.globalAlpha = 1;
}

/** @param {Walker} walker */
function isBehindLectern({ figure, route }) {
  return figure.place === "lectern" && figure.slot === 0 && route.length === 0;
}
