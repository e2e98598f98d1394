import { ACTIVITIES, ALERTS, STAGES } from "../../core/signals.js";
import { tokens, vendorName } from "../../core/words.js";
import { abridged } from "../abridge.js";
import { h, kept } from "../dom.js";
import { burden, familiesIn, foldButton, glance, rowProps } from "../glance.js";
import { badge, face, toned } from "../marks.js";

/** @import { Family } from "../../core/lineup.js" */
/** @import { Child } from "../dom.js" */
/** @import { Glance } from "../glance.js" */
/** @import { Scene } from "../scene.js" */

const COLUMNS = ["Session", "Doing", "Context", "Worktree"];

/** @param {Scene} scene */
export function sessionTable(scene) {
  const all = familiesIn(scene).flatMap((family) => rows(family, scene));
  return h(
    "div",
    { role: "table", "aria-label": "Sessions" },
    h("div.spoken", { role: "row" }, ...COLUMNS.map((title) => h("span", { role: "columnheader" }, title))),
    ...abridged("sessions", all, scene, (button) => foldRow("rest", button)),
  );
}

/**
 * @param {Family} family
 * @param {Scene} scene
 */
function rows(family, scene) {
  return [
    ...family.members.map((member) => kept(member.session.id, row, glance(member, scene))),
    family.foldable > 0 && foldRow(family.root.id, foldButton(family, scene)),
  ];
}

/**
 * @param {string} key
 * @param {Child} button
 */
function foldRow(key, button) {
  return h("div.folded", { key, role: "row" }, h("span", { role: "cell" }, button));
}

/** @param {Glance} facts */
function row(facts) {
  return h(
    facts.depth ? "div.session.line.subagent" : "div.session.line",
    { ...rowProps(facts), role: "row" },
    who(facts),
    h("span.doing", { role: "cell" }, badge(ACTIVITIES[facts.activity]), " ", h("span.dim.cut", {}, facts.detail)),
    context(facts),
    place(facts),
  );
}

/** @param {Glance} facts */
function who({ key, name, vendor, isSubagent, role, duty, outfit, isSelected }) {
  return h(
    "span.identity",
    { role: "rowheader" },
    face(vendor, isSubagent, outfit),
    h(
      "span.lines",
      {},
      h("button.name.cut", { "aria-current": isSelected, "data-key": key }, name),
      isSubagent && role && h("span.spoken", {}, "subagent"),
      h("span.dim.cut", {}, isSubagent ? (role ?? "subagent") : (duty ?? vendorName(vendor))),
    ),
  );
}

/** @param {Glance} facts */
function context(facts) {
  const { count, goal, stage } = facts;
  const { colour, bar } = burden(facts);
  const figures =
    count === null
      ? [h("span.dim", {}, "Context unknown")]
      : [
          h("span", {}, tokens(count), h("span.dim", {}, ` / ${tokens(goal)} `)),
          h("span.stage", { "data-stage": stage }, STAGES[stage].word),
        ];
  return h("span.context", { role: "cell", vars: toned(colour) }, h("span.figures", {}, ...figures), bar);
}

/** @param {Glance} facts */
function place({ worktree, place: name, branch, flag, flagColour }) {
  return h(
    "span.place",
    { role: "cell" },
    h(
      "span.lines",
      {},
      h("span.cut", { title: worktree }, name),
      branch && h("span.branch.dim.cut", { title: branch }, branch),
    ),
    flag && flagColour && badge({ ...ALERTS[flag], colour: flagColour }),
  );
}
