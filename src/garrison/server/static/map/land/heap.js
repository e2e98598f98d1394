/**
 * A binary heap: `pop` gives the item with the lowest priority.
 * @template T
 */
export class Heap {
  /** @type {{item: T, priority: number}[]} */
  #entries = [];

  /**
   * @param {T} item
   * @param {number} priority
   */
  push(item, priority) {
    const entries = this.#entries;
    let at = entries.length;
    for (; at > 0 && entries[(at - 1) >> 1].priority > priority; at = (at - 1) >> 1)
      entries[at] = entries[(at - 1) >> 1];
    entries[at] = { item, priority };
  }

  /** @returns {T | undefined} */
  pop() {
    const entries = this.#entries;
    const [first, last] = [entries[0], entries.pop()];
    if (!last || !entries.length) return last?.item;
    let at = 0;
    for (let child = 1; child < entries.length; at = child, child = 2 * at + 1) {
      if (entries[child + 1]?.priority < entries[child].priority) child++;
      if (entries[child].priority >= last.priority) break;
      entries[at] = entries[child];
    }
    entries[at] = last;
    return first.item;
  }
}
