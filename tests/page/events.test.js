import assert from "node:assert/strict";
import { test } from "node:test";

import { eventSplitter } from "../../src/garrison/server/static/link/events.js";

test("events come out whole wherever the stream is cut", () => {
  const stream = 'data: {"a":1}\n\n: comment\n\ndata: {"b":2}\n\ndata: {"torn"';
  for (let cut = 0; cut <= stream.length; cut++) {
    const split = eventSplitter();
    assert.deepEqual([...split(stream.slice(0, cut)), ...split(stream.slice(cut))], ['{"a":1}', '{"b":2}']);
  }
});
