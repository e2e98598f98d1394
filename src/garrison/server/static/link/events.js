/** Splits an event stream, however it is cut into chunks, into the data of its whole events. */
export function eventSplitter() {
  let pending = "";
  /** @param {string} chunk */
  return (chunk) => {
    const events = (pending + chunk).split("\n\n");
    pending = events.pop() ?? "";
    return events.filter((event) => event.startsWith("data: ")).map((event) => event.slice("data: ".length));
  };
}
