// Putting a list in a new order with the fewest moves.

/**
 * The most items that can stay where they are: a longest run, not all adjacent, that is in the same order in both.
 * @template T
 * @param {T[]} before
 * @param {T[]} after
 * @param {T} [pinned] It stays, however many must then move round it.
 * @returns {Set<T>}
 */
export function unmoved(before, after, pinned) {
  const places = new Map(before.map((item, place) => [item, place]));
  const [was, is] = pinned === undefined ? [-1, -1] : [before.indexOf(pinned), after.indexOf(pinned)];
  /** @typedef {{item: T, place: number, previous: Link | undefined}} Link */
  /** @type {Link[]} For each length, the run that ends earliest in `before`. */
  const runs = [];
  for (const [at, item] of after.entries()) {
    const place = places.get(item);
    // Without those that change sides with the pinned one, every longest run holds it.
    if (place === undefined || place < was !== at < is) continue;
    let [low, high] = [0, runs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (runs[middle].place < place) low = middle + 1;
      else high = middle;
    }
    runs[low] = { item, place, previous: runs[low - 1] };
  }
  const staying = new Set();
  for (let link = runs.at(-1); link; link = link.previous) staying.add(link.item);
  return staying;
}
