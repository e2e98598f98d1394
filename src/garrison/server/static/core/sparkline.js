// A session's context over time as columns of whole pixels, with the goal as a line across them.

export const COLUMNS = 48;
export const ROWS = 24;
// Keeps the goal's line off the top edge.
const HEADROOM = 1.1;

/**
 * Heights are in rows. A column shows the highest reading that falls in it, so that the peak before a compaction
 * is not lost; the last one shows the latest, so that the line ends at the figure beside it.
 * @param {[string, number][]} history Oldest first, and not empty.
 * @param {number} goal
 */
export function sparkline(history, goal) {
  const readings = history.map(([at, count]) => ({ at: Date.parse(at), count }));
  const [first, last] = [readings[0], readings[readings.length - 1]];
  const top = Math.max(goal * HEADROOM, ...readings.map(({ count }) => count));
  const rowsOf = (/** @type {number} */ count) => Math.max(1, Math.round((count / top) * ROWS));
  const span = last.at - first.at || 1;
  const columnOf = (/** @type {number} */ at) => Math.floor(((at - first.at) / span) * (COLUMNS - 1));
  let held = first.count;
  const heights = Array.from({ length: COLUMNS }, (_, column) => {
    const counts = readings.filter(({ at }) => columnOf(at) === column).map(({ count }) => count);
    held = counts.at(-1) ?? held;
    return rowsOf(column === COLUMNS - 1 ? last.count : Math.max(held, ...counts));
  });
  return { heights, goal: rowsOf(goal) };
}
