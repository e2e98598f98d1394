import assert from "node:assert/strict";
import { test } from "node:test";

import {
  bytes,
  duration,
  placeNamer,
  printable,
  tokens,
  within,
} from "../../src/garrison/server/static/core/words.js";

test("token counts never round up into the next stage", () => {
  assert.deepEqual([0, 999, 1000, 249_999, 1_000_000].map(tokens), ["0", "999", "1k", "249k", "1.0M"]);
});

test("durations are short, and never negative", () => {
  const seconds = [-5, 59, 60, 3599, 3660, 86_400];
  assert.deepEqual(
    seconds.map((count) => duration(count * 1000)),
    ["0s", "59s", "1m", "59m", "1h01m", "1d"],
  );
});

test("direction and control characters are spelled out", () => {
  assert.equal(printable("a\u202egpj\u2066.\u200f\n"), String.raw`a\u202egpj\u2066.\u200f\u000a`);
});

test("other scripts and their joiners are left alone", () => {
  assert.equal(printable("café 店 می\u200cروم"), "café 店 می\u200cروم");
});

test("a path is shortened only inside its folder", () => {
  assert.equal(within("/dev/shop/cart.py", "/dev/shop"), "cart.py");
  assert.equal(within("/dev/shop2/cart.py", "/dev/shop"), "/dev/shop2/cart.py");
  assert.equal(within("/dev/shop/cart.py", null), "/dev/shop/cart.py");
});

test("worktrees of one name are told apart", () => {
  const paths = ["/home/a/shop", "/home/b/shop", "/home/a/docs", "/shop", "/"];
  assert.deepEqual(paths.map(placeNamer(paths)), ["a/shop", "b/shop", "docs", "/shop", "/"]);
});

test("memory is in megabytes, then gigabytes", () => {
  assert.deepEqual([0, 412 * 2 ** 20, 1.5 * 2 ** 30].map(bytes), ["0 MB", "412 MB", "1.5 GB"]);
});
