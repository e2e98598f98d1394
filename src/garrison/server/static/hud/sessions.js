// The rail's list of sessions, for while nothing is selected.

import { onHost } from "../core/hosts.js";
import { ACTIVITIES, ALERTS, STAGES } from "../core/signals.js";
import { dotted, tokens, vendorName } from "../core/words.js";
import { abridged } from "./abridge.js";
import { h, kept } from "./dom.js";
import { burden, familiesIn, foldButton, glance, rowProps } from "./glance.js";
import { face, toned } from "./marks.js";

/** @import { Glance } from "./glance.js" */
/** @import { Scene } from "./scene.js" */

/** @param {Scene} scene */
export function sessions(scene) {
  const families = familiesIn(scene);
  const rows = families.flatMap((family) => [
    ...family.members.map((member) => kept(member.session.id, row, glance(member, scene))),
    family.foldable > 0 && h("li.folded", { key: family.root.id }, foldButton(family, scene)),
  ]);
  return [
    h("header", {}, h("h2", { tabindex: -1 }, "Sessions", h("span.count", {}, String(families.length)))),
    h("ul.scroller", {}, ...abridged("sessions", rows, scene)),
  ];
}

/** @param {Glance} facts */
function row(facts) {
  const { key, name, vendor, isSubagent, activity, count, stage, flag } = facts;
  const { colour, bar } = burden(facts);
  const signal = flag ? ALERTS[flag] : ACTIVITIES[activity];
  const alarm = facts.flagColour ?? (activity === "awaiting_input" ? signal.colour : null);
  const where = isSubagent ? (facts.role ?? "subagent") : facts.duty ? onHost(facts.host, facts.duty) : facts.place;
  const path = onHost(facts.host, facts.worktree ?? "");
  return h(
    facts.depth ? "li.session.brief.subagent" : "li.session.brief",
    { ...rowProps(facts), title: dotted(vendorName(vendor), facts.duty, path, facts.branch) },
    face(vendor, isSubagent, facts.outfit),
    h("span.called", {}, h("button.name.cut", { "data-key": key }, name), h("span.dim.cut", {}, where)),
    h(
      "span.doing.dim.cut",
      {},
      alarm ? h("strong", { vars: toned(alarm) }, signal.word) : signal.word,
      !flag && facts.detail && ` · ${facts.detail}`,
    ),
    h(
      "span.context",
      { vars: toned(colour) },
      h("span.spoken", {}, `Context ${STAGES[stage].word.toLowerCase()} `),
      h("span.stage", { "data-stage": stage, "aria-hidden": count === null }, count === null ? "?" : tokens(count)),
      bar,
    ),
  );
}
