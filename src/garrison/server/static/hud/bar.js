import { SHAPES, WEATHER_ICONS } from "../art/shapes.js";
import { isFogged } from "../core/hosts.js";
import { WEATHERS, alertSignal } from "../core/signals.js";
import { streakWords } from "../core/standing.js";
import { keyOf } from "../core/things.js";
import { capitalised } from "../core/words.js";
import { h } from "./dom.js";
import { picture, toned } from "./marks.js";

/** @import { Fog } from "../core/freshness.js" */
/** @import { Scene } from "./scene.js" */

/**
 * @param {Scene | null} scene
 * @param {Fog | null} fog
 * @param {boolean} showRoster
 * @param {import("./dom.js").Child} notifyButton
 */
export function bar(scene, fog, showRoster, notifyButton) {
  const toggle = { onclick: scene?.act.toggleRoster, "aria-pressed": showRoster, "aria-keyshortcuts": "R" };
  return [
    h("h1.brand", {}, picture(SHAPES.keep, "paperShade"), h("span", {}, "Garrison")),
    scene?.world.demo && h("p.demo", { title: "A made-up story. None of your own data is read or changed." }, "Demo"),
    scene && headline(scene, fog),
    scene && readings(scene, fog),
    h(
      "div.views",
      {},
      scene && !scene.world.demo && notifyButton,
      scene && h("button.plate", { ...toggle, title: "All that the map shows, as lists (R)" }, "Roster"),
      scene && h("a.plate", { href: `usage.html${location.search}`, title: "Tokens, cost and context tax" }, "Usage"),
      h("button.plate", { popovertarget: "legend" }, "Legend"),
    ),
  ];
}

/**
 * @param {Scene} scene
 * @param {Fog | null} fog
 */
function headline({ world }, fog) {
  const worst = world.alerts.find((alert) => alert.severity !== "notice");
  const colour = worst ? alertSignal(worst).colour : "text";
  // The sentence leads with who needs you, and the rest of it is no trouble.
  const [lead, ...rest] = world.headline.split(/(?=, )/);
  return h(
    "p.headline",
    { vars: toned(fog ? "dim" : colour) },
    fog && "Last known: ",
    h("strong", {}, lead),
    rest.join(""),
  );
}

/**
 * @param {Scene} scene
 * @param {Fog | null} fog
 */
function readings({ world, act }, fog) {
  const weather = fog ? "fog" : world.weather;
  const caveat = weather !== "fog" && world.hosts.some(isFogged) ? ", on the hosts that are heard" : "";
  const streak = world.handoff_streak;
  return h(
    "div.readings",
    {},
    h(
      "span.weather",
      { title: WEATHERS[weather] + caveat },
      picture(WEATHER_ICONS[weather], "text"),
      h("span.spoken", {}, "Weather: "),
      capitalised(weather),
    ),
    h(
      "button.streak",
      { title: streakWords(world), onclick: () => act.visit(keyOf("gatehouse")) },
      picture(SHAPES.book, streak ? "gold" : "face"),
      `Streak ${streak}`,
    ),
    h("span.freshness", { vars: toned(fog ? "warning" : "fine") }, fog?.word ?? "Live"),
  );
}
