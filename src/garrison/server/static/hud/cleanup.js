// Stopping orphans, in two steps: an inspection that stops nothing, and then a stop of just what it listed.

import { allowance } from "../core/cleanup.js";
import { LOCAL } from "../core/hosts.js";
import { bytes, counted, dotted } from "../core/words.js";
import { inspectOrphans, stopOrphans } from "../link/api.js";
import { h, patch } from "./dom.js";
import { withCode } from "./inspect/parts.js";

/** @import { Inspection, Member, Refusal, StopReport } from "../core/cleanup.js" */
/** @import { Child } from "./dom.js" */

/**
 * @param {HTMLDialogElement} dialog
 * @param {string | null} token
 * @param {() => number} now By the server's clock.
 * @returns {(host: string, pids: number[]) => void} Opens it on an inspection of these, which are all on one host.
 */
export function mountCleanup(dialog, token, now) {
  let host = LOCAL;
  let pids = /** @type {number[]} */ ([]);
  let ports = /** @type {number[]} */ ([]);
  let content = /** @type {() => Child[]} */ (() => []);
  // An answer to anything but the latest request is dropped.
  let turn = 0;

  /** @param {typeof content} next */
  function show(next) {
    content = next;
    draw();
    // Never the button that stops: a second press of Enter must not go on to the second step.
    dialog.querySelector("h2")?.focus();
  }

  function draw() {
    patch(dialog, content());
  }

  async function inspect() {
    const own = ++turn;
    show(() => page("Inspecting…", [h("p.dim", {}, "Nothing is stopped yet.")]));
    const { answer, failure } = await inspectOrphans(token, host, pids, ports);
    if (own === turn) show(() => (answer ? review(answer) : page("Not inspected", [h("p", {}, failure)], again())));
  }

  /** @param {string} ticket */
  async function stop(ticket) {
    const own = ++turn;
    show(() => page("Stopping…", [h("p.dim", {}, "Each is asked to end, and is killed if it does not.")]));
    const { answer, failure } = await stopOrphans(token, host, ticket);
    if (own === turn) show(() => (answer ? report(answer) : page("No report", [h("p", {}, failure)], again())));
  }

  /** @param {Inspection} inspection */
  function review({ processes, refusals, token: ticket, expires_at }) {
    const members = processes.flatMap((process) => [process, ...process.children]);
    const list = h(
      "ul.members",
      {},
      ...processes.map((process) => member(process, "", process.children, process.spared)),
    );
    if (!ticket) {
      const others = pids.filter((pid) => !refusals.some((refusal) => refusal.pid === pid));
      const canNarrow = others.length > 0 && others.length < pids.length;
      const narrow = () => {
        pids = others;
        inspect();
      };
      const rest = canNarrow && h("button.plate", { key: "narrow", onclick: narrow }, "Leave those out");
      return page("Refused", [list, ...refusals.map((refusal) => refused(refusal, true))], rest, again());
    }
    const left = Math.ceil((Date.parse(expires_at ?? "") - now()) / 1000);
    const label = `Stop ${counted(members.length, "process", "processes")}`;
    const verdict = h("p", {}, "No live session owns any of these. Nothing has been stopped yet.");
    if (left <= 0) return page("This inspection has expired", [list], again());
    const button = h("button.plate.danger", { key: "stop", onclick: () => stop(ticket) }, label);
    return page("Ready to stop", [verdict, list], h("span.dim", {}, `Good for ${left}s`), button);
  }

  /** @param {StopReport} outcome */
  function report({ stopped, survivors, refusals }) {
    const isDone = survivors.length + refusals.length === 0;
    const rows = [
      ...stopped.map((each) => member(each, each.signal ? `gone after ${each.signal}` : "gone")),
      ...survivors.map((each) => member(each, "still running")),
    ];
    const title = isDone ? "Stopped" : stopped.length ? "Partly stopped" : "Nothing was stopped";
    return page(
      title,
      [h("ul.members", {}, ...rows), ...refusals.map((each) => refused(each, false))],
      !isDone && again(),
    );
  }

  /**
   * @param {Refusal} refusal
   * @param {boolean} canAllow
   */
  function refused({ reason, advice, ports: needed }, canAllow) {
    const allow = () => {
      ports = [...new Set([...ports, ...needed])];
      inspect();
    };
    const isOffered = canAllow && needed.length > 0;
    const next = isOffered
      ? h("button.plate", { onclick: allow }, allowance(needed))
      : h("p.dim", {}, ...withCode(advice));
    return h("div.refusal", {}, h("p", {}, ...withCode(reason)), next);
  }

  const again = () => h("button.plate", { key: "again", onclick: inspect }, "Inspect again");

  /**
   * @param {string} title
   * @param {Child[]} body
   * @param {Child[]} buttons
   */
  function page(title, body, ...buttons) {
    const close = h("button.quiet", { key: "close", onclick: () => dialog.close() }, "Close");
    const heading = h("h2", { id: "cleanup-title", tabindex: -1, "aria-live": "polite" }, title);
    const where = host !== LOCAL && h("p.where", {}, "On ", h("strong", {}, host));
    return [heading, h("div.scroller", {}, where, ...body), h("footer", {}, close, ...buttons)];
  }

  let ticker = 0;
  dialog.addEventListener("close", () => {
    turn++;
    clearInterval(ticker);
  });
  return (owner, chosen) => {
    [host, pids, ports] = [owner, chosen, []];
    dialog.showModal();
    ticker = setInterval(draw, 1000);
    inspect();
  };
}

/**
 * @param {Member} process
 * @param {string} fate
 * @param {Member[]} children
 * @param {Member[]} spared
 * @returns {Child}
 */
function member({ pid, program, ports, sockets, memory_bytes: memory }, fate, children = [], spared = []) {
  const listening = ports.length + sockets.length > 0 && `listens on ${[...ports, ...sockets].join(", ")}`;
  const below = [
    ...children.map((child) => member(child, "")),
    ...spared.map((each) => member(each, "shared, and left running")),
  ];
  return h(
    "li",
    { key: String(pid) },
    h("strong", {}, program),
    h("span.dim", {}, ` ${dotted(`pid ${pid}`, memory !== null && bytes(memory), listening, fate)}`),
    below.length > 0 && h("ul", {}, ...below),
  );
}
