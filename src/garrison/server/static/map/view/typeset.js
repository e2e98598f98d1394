// Fit words on a plate, in device pixels.

/** @import { Run } from "./signs.js" */
/** @typedef {(run: Run) => number} Measure Its width. */
/** @typedef {{runs: Run[], starts: number[], width: number, height: number, board: boolean}} Plate */

// In CSS pixels.
const PLATE = { height: 17, padding: 4, space: 5 };
const BOARD = { height: 27, padding: 10, space: 7 };
const SHORTEST_RUN = 6;
const GRAPHEMES = new Intl.Segmenter();

/**
 * @param {Run[]} whole
 * @param {number} most The widest that the plate may be.
 * @param {Measure} measure
 * @param {number} ratio
 * @returns {Plate}
 */
export function typeset(whole, most, measure, ratio, board = false) {
  const size = board ? BOARD : PLATE;
  const padding = Math.round(size.padding * ratio);
  const space = Math.round(size.space * ratio);
  const starts = [];
  let end = padding - space;
  for (const run of whole) {
    starts.push(end + space);
    end += space + measure(run);
  }
  if (end + padding > most) {
    // A long name must not push its host's fog off the board, so there it is the name that is cut.
    const inTurn = (/** @type {Run[]} */ runs) => (board ? runs.toReversed() : runs);
    const cut = inTurn(shortened(inTurn(whole), most - 2 * padding, space, measure));
    return typeset(cut, Infinity, measure, ratio, board);
  }
  return { runs: whole, starts, width: Math.ceil(end + padding), height: Math.round(size.height * ratio), board };
}

/**
 * Cut the last run in its middle until all fit. If too little of it would be left, it goes, unless it is alone.
 * @param {Run[]} runs
 * @param {number} most
 * @param {number} space
 * @param {Measure} measure
 * @returns {Run[]}
 */
export function shortened(runs, most, space, measure) {
  const [others, last] = [runs.slice(0, -1), runs[runs.length - 1]];
  const room = others.reduce((left, run) => left - measure(run) - space, most);
  if (measure(last) <= room) return runs;
  const letters = Array.from(GRAPHEMES.segment(last.text), ({ segment }) => segment);
  const fewest = others.length ? SHORTEST_RUN : 2;
  const guess = Math.ceil((letters.length * room) / measure(last));
  for (let kept = Math.min(letters.length - 1, guess); kept >= fewest; kept--) {
    const text = [...letters.slice(0, Math.ceil(kept / 2)), "…", ...letters.slice(-Math.floor(kept / 2))].join("");
    if (measure({ ...last, text }) <= room) return [...others, { ...last, text }];
  }
  return others.length ? shortened(others, most, space, measure) : [{ ...last, text: "…" }];
}
