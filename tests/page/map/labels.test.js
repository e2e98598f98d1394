import assert from "node:assert/strict";
import { test } from "node:test";

import { chance, pick } from "../../../src/garrison/server/static/core/hash.js";
import { box, inPixels } from "../../../src/garrison/server/static/map/land/grid.js";
import { Crowd } from "../../../src/garrison/server/static/map/life/crowd.js";
import { fit, viewOf } from "../../../src/garrison/server/static/map/view/camera.js";
import { arrange } from "../../../src/garrison/server/static/map/view/labels.js";
import { Rank, badgesOf, signsOf } from "../../../src/garrison/server/static/map/view/signs.js";
import { Targets } from "../../../src/garrison/server/static/map/view/targets.js";
import { shortened } from "../../../src/garrison/server/static/map/view/typeset.js";
import { overlap } from "./boxes.js";
import { alert, session, staged } from "./worlds.js";

const measure = ({ text }) => 7 * [...text].length;
const screen = { width: 400, height: 300, ratio: 1 };
const lens = { view: box(0, 0, 400, 300), scale: 1, screen, measure, reserved: [] };
const sign = (key, rank, x = 200, y = 100) => ({ key, rank, x, y, side: "below", runs: [{ text: key }] });
const badge = (key, x, y, urgent = true) => ({ key, x, y, mark: { word: key, urgent } });
const textOf = ({ plate }) => plate.runs.map(({ text }) => text).join(" ");

function lettered(fields, { scale, selected, size = { width: 1120, height: 860, ratio: 1 } } = {}) {
  const { layout, tableau } = staged(fields, { selected });
  const crowd = new Crowd();
  crowd.direct(tableau, layout, true);
  const targets = new Targets(tableau, layout.plan, crowd.walkers);
  const fitted = fit(inPixels(layout.plan.colony), size);
  const camera = { ...fitted, scale: scale ?? fitted.scale };
  const view = viewOf(camera, size);
  const signs = signsOf(tableau, layout.plan, targets, { zoom: camera.scale / size.ratio, hovered: null, view });
  const own = { ...lens, view, scale: camera.scale, screen: size };
  return arrange({ badges: badgesOf(tableau, targets), signs }, own);
}

test("selected wins, then alerted; a loser shifts once, and then hides", () => {
  const signs = ["pawn", "room", "selected", "alerted"].map((name) => sign(name, Rank[name]));
  const { labels } = arrange({ badges: [], signs }, lens);
  assert.deepEqual(
    labels.map(({ key, box: { y } }) => [key, y]),
    [
      ["selected", 100],
      ["alerted", 118],
    ],
  );
});

test("a name steps aside from a head, unless it is selected", () => {
  const leftOf = (rank) =>
    arrange({ badges: [], signs: [sign("Corowin", rank)], heads: [box(220, 100, 12, 11)] }, lens).labels[0].box.x;
  assert.deepEqual([leftOf(Rank.selected), leftOf(Rank.alerted)], [172, 152]);
});

test("labels stay on the screen and clear of its buttons", () => {
  const signs = [sign("at the edge", 0, 2, 295), sign("covered", 0, 350, 10)];
  const { labels } = arrange({ badges: [], signs }, { ...lens, reserved: [box(300, 0, 100, 60)] });
  assert.deepEqual(
    labels.map(({ box: area }) => area),
    [box(0, 283, 85, 17)],
  );
});

test("badges in one place all show, and are at least 16 CSS pixels at 1x", () => {
  const { badges } = arrange({ badges: ["a", "b", "c"].map((key) => badge(key, 200, 150)), signs: [] }, lens);
  assert.deepEqual(
    badges.map(({ box: { y, height } }) => [y, height]),
    [
      [120, 30],
      [90, 30],
      [150, 30],
    ],
  );
});

test("an alert off the screen becomes an arrow at the edge, and a notice does not", () => {
  const wishes = [
    badge("w", -50, 90),
    badge("e", 900, 90),
    badge("n", 99, -9),
    badge("s", 99, 700),
    badge("x", -9, 9, false),
  ];
  const { badges, labels } = arrange({ badges: wishes, signs: [] }, lens);
  assert.deepEqual(
    badges.map(({ pointing }) => pointing),
    ["west", "east", "north", "south"],
  );
  assert.ok(badges.every(({ box: area }) => overlap(area, box(0, 0, 400, 300))));
  assert.deepEqual(labels, []);
});

test("a branch is cut in its middle, then left out, and only then is the name cut", () => {
  const runs = [{ text: "shop-checkout" }, { text: "feature/one-page" }];
  const texts = [300, 170, 120, 60, 5].map((most) => textOf({ plate: { runs: shortened(runs, most, 5, measure) } }));
  assert.deepEqual(texts, [
    "shop-checkout feature/one-page",
    "shop-checkout featu…page",
    "shop-checkout",
    "shop…out",
    "…",
  ]);
});

test("a letter is not cut from its accent", () => {
  const [{ text }] = shortened([{ text: "e\u0301".repeat(20) }], 80, 5, measure);
  assert.match(text, /^(e\u0301)+…(e\u0301)+$/u);
});

test("at 1x a pawn is named only if it is selected or alerted", () => {
  const sessions = ["calm", "chosen", "asking"].map((id) => session(id, { worktree: `/${id}-room` }));
  const fields = { sessions, alerts: [alert("AgentAwaitingInput", ["asking"])] };
  const names = (scale) =>
    lettered(fields, { scale, selected: "session:chosen" })
      .labels.filter(({ key }) => key.startsWith("session:"))
      .map(textOf)
      .sort();
  assert.deepEqual(names(1), ["Waiting 4m", "asking", "chosen 20k"]);
  assert.deepEqual(names(2), ["Waiting 4m", "asking", "calm", "chosen 20k"]);
});

test("a name cannot turn the text beside it round", () => {
  const { labels } = lettered({ sessions: [session("a", { worktree: "/x\u202ey" })] });
  assert.ok(labels.map(textOf).includes("x\\u202ey main"));
});

test("in random colonies nothing overlaps, and a room in trouble keeps its name", () => {
  for (let seed = 0; seed < 30; seed++) {
    const rooms = pick([1, 6, 20], chance(seed, 0));
    const sessions = Array.from({ length: 40 }, (_, id) =>
      session(`pawn${id}`, {
        worktree: `/room${id % rooms}`,
        tool: pick(["read", "edit", "shell", "plan"], chance(seed, id, 1)),
      }),
    );
    const troubled = sessions.slice(0, Math.min(rooms, 4));
    const ratio = pick([1, 1.5, 2], chance(seed, 1));
    const size = { width: 1200 * ratio, height: 900 * ratio, ratio };
    const { badges, labels } = lettered(
      { sessions, alerts: troubled.map(({ id }) => alert("ContextRot", [id])) },
      { size },
    );
    const boxes = [...badges, ...labels].map(({ box: area }) => area);
    assert.ok(
      boxes.every((area) => boxes.filter((other) => overlap(area, other)).length === 1),
      `seed ${seed}`,
    );
    assert.equal(badges.length, troubled.length);
    for (const { worktree } of troubled)
      assert.ok(labels.map(textOf).includes(`${worktree.slice(1)} main`), `seed ${seed}`);
  }
});
