import { SHAPES } from "../art/shapes.js";
import { WEATHERS, alertSignal } from "../core/signals.js";
import { capitalised, counted } from "../core/words.js";
import { h } from "./dom.js";
import { picture, toned } from "./marks.js";

/** @import { Fog } from "../core/freshness.js" */
/** @import { World } from "../core/world.js" */

/**
 * @param {World | undefined} world
 * @param {Fog | null} fog
 * @param {boolean} showRoster
 * @param {() => void} toggleRoster
 */
export function bar(world, fog, showRoster, toggleRoster) {
  return [
    h("h1.brand", {}, picture(SHAPES.keep, "text"), h("span", {}, "Garrison")),
    world && headline(world, fog),
    world && readings(world, fog),
    world && h("button.quiet", { onclick: toggleRoster, "aria-pressed": showRoster }, "Roster"),
    h("button.quiet.legend-button", { popovertarget: "legend" }, "Legend"),
  ];
}

/**
 * @param {World} world
 * @param {Fog | null} fog
 */
function headline(world, fog) {
  const worst = world.alerts.find((alert) => alert.severity !== "notice");
  const colour = worst ? alertSignal(worst).colour : "text";
  return h("p.headline", { vars: toned(fog ? "dim" : colour) }, fog && "Last known: ", world.headline);
}

/**
 * @param {World} world
 * @param {Fog | null} fog
 */
function readings(world, fog) {
  const weather = fog ? "fog" : world.weather;
  const streak = world.handoff_streak;
  return h(
    "p.readings",
    {},
    h("span.weather", { title: WEATHERS[weather] }, h("span.spoken", {}, "Weather: "), capitalised(weather)),
    h(
      "span.streak",
      { title: `${counted(streak, "clean handoff")} in a row` },
      picture(SHAPES.book, streak ? "relay" : "face"),
      `Handoff streak ${streak}`,
    ),
    h("span.freshness", { vars: toned(fog ? "warning" : "fine") }, fog?.word ?? "Live"),
  );
}
