import assert from "node:assert/strict";
import { test } from "node:test";

import { takeCensus } from "../../src/garrison/server/static/core/census.js";
import * as hosts from "../../src/garrison/server/static/core/hosts.js";
import { locate, roomOf } from "../../src/garrison/server/static/core/rooms.js";
import { bayWords, hostHeadcount } from "../../src/garrison/server/static/core/standing.js";
import { NOW, ago, alert, host, session, world } from "./map/worlds.js";

const lost = (name, fields) => host(name, { link: "lost", weather: "fog", read_at: ago(130), ...fields });
const connecting = (name) => host(name, { link: "connecting", weather: "fog", read_at: null });

test("a host's age says whether it can be believed", () => {
  const all = [
    host("a", { mode: "batch", read_at: ago(40) }),
    host("a", { weather: "fog" }),
    lost("a"),
    lost("a", { read_at: null }),
    connecting("a"),
    lost("a", { link: "connecting" }),
  ];
  assert.deepEqual(
    all.map((each) => [hosts.ageWords(each, NOW), hosts.isFogged(each)]),
    [
      ["40s ago", false],
      ["stale", true],
      ["lost 2m ago", true],
      ["never reached", true],
      ["connecting", true],
      ["connecting, heard 2m ago", true],
    ],
  );
});

test("hosts in fog are counted, and listed first", () => {
  const all = [host("a"), connecting("b"), lost("c"), host("d", { weather: "fog" }), lost("e")];
  assert.deepEqual([hosts.fogCount(all), hosts.fogCount([host("a")])], ["2 lost, 1 connecting, 1 stale", ""]);
  assert.deepEqual(
    hosts.worstFirst(all).map(({ name }) => name),
    [..."cebda"],
  );
});

test("a loss is news once, however often the host is tried again", () => {
  const turns = [connecting, host, lost, connecting, lost, host, host].map((standing) => [standing("a")]);
  assert.deepEqual(turns.map(hosts.hostNews()), [[], [], ["Lost: a."], [], [], ["Connected: a."], []]);
  assert.deepEqual(hosts.hostNews()([..."abcd"].map((name) => lost(name))), ["Lost: 4 hosts."]);
});

test("a skewed clock is ahead or behind", () => {
  const words = ["Unknown", "In step with ours", "5s ahead of ours", "1h00m behind ours"];
  assert.deepEqual([null, 0, 5, -3600].map(hosts.skewWords), words);
});

test("a command names its host, in a way that a shell reads as one word", () => {
  assert.deepEqual(
    ["local", "me@build-1.lan", "a;b'c"].map((name) => hosts.inspectCommand(name, 7)),
    [
      "garrison orphans inspect 7",
      "garrison orphans --host me@build-1.lan inspect 7",
      String.raw`garrison orphans --host 'a;b'\''c' inspect 7`,
    ],
  );
});

test("a room's id gives back its host and its path, however odd they are", () => {
  for (const name of ["local", "me@[::1]:22", "ssh://a/b"]) {
    for (const worktree of ["", "/shop", "/a b/@c d\ne"]) {
      assert.deepEqual(locate(roomOf({ host: name, worktree })), { host: name, worktree });
    }
  }
});

test("equal paths on two hosts are two rooms, with their own names, leases and alerts", () => {
  const contest = alert("WorktreeContested", ["b"], { host: "build", worktree: "/x/shop" });
  const census = takeCensus(
    world({
      hosts: [host("build")],
      sessions: [
        session("a", { worktree: "/x/shop" }),
        session("b", { host: "build", worktree: "/x/shop" }),
        session("c", { host: "build", worktree: "/y/shop" }),
      ],
      leases: [{ session: "a", worktree: "/x/shop" }],
      alerts: [contest],
    }),
  );
  assert.deepEqual(
    [...census.rooms.keys()].map((room) => [
      census.place(room),
      census.occupantsOf(room).map((post) => post.session.id),
      census.leasesIn(room).length,
      census.alertsIn(room).length,
    ]),
    [
      ["shop", ["a"], 1, 0],
      ["build:x/shop", ["b"], 0, 1],
      ["build:y/shop", ["c"], 0, 0],
    ],
  );
});

test("what is not known of a lost host is not counted as none", () => {
  const all = [host("a"), lost("b"), lost("c")];
  const census = takeCensus(world({ hosts: all, sessions: [session("s", { host: "c", activity: "unknown" })] }));
  assert.deepEqual(
    all.map((each) => [hostHeadcount(each, census), bayWords(each.name, census)]),
    [
      ["No agents running", "0 connectors, 0 processes"],
      ["Sessions unknown", "Unknown"],
      ["Had 1 session", "Unknown"],
    ],
  );
});
