// Numbers, ages and paths, short enough for a row, and worded as in the terminal.

import { groupBy } from "./groups.js";

/** @type {Record<string, string>} */
const VENDORS = {
  claude: "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  vibe: "Mistral Vibe",
  deepseek: "DeepSeek Harness",
  opencode: "OpenCode",
};

// The joiners are spared: they shape several scripts, and move nothing.
const UNPRINTABLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/**
 * Spell out control and direction characters, so that a name cannot pass for another.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`);
}

/** @param {string} vendor */
export function vendorName(vendor) {
  return VENDORS[vendor] ?? vendor;
}

/**
 * What a sprint's worker is, in the words that the terminal uses too.
 * @param {{role: string | null, sprint: string | null}} session
 */
export function dutyOf({ role, sprint }) {
  return sprint ? `${role} of ${sprint}` : null;
}

/** @param {number} count */
export function tokens(count) {
  if (count < 1000) return String(count);
  return count < 1e6 ? `${Math.floor(count / 1000)}k` : `${(count / 1e6).toFixed(1)}M`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)}d`;
  if (hours) return `${hours}h${String(minutes % 60).padStart(2, "0")}m`;
  return minutes ? `${minutes}m` : `${seconds}s`;
}

/**
 * @param {string} since
 * @param {number} now
 */
export function age(since, now) {
  return duration(now - Date.parse(since));
}

/** @param {string} word */
export function capitalised(word) {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/**
 * @param {string} path
 * @param {string | null} folder
 */
export function within(path, folder) {
  return folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
}

/**
 * Names a path by its shortest ending that no other has: two checkouts called "shop" must not look like one.
 * @param {Iterable<string>} paths
 */
export function placeNamer(paths) {
  const endings = [...new Set(paths)].flatMap((path) => endingsOf(path).map((ending) => ({ ending, path })));
  const owners = groupBy(endings, ({ ending }) => ending);
  /** @param {string} path */
  return (path) =>
    endingsOf(path).find((ending) => (owners.get(ending) ?? []).every((owner) => owner.path === path)) ?? path;
}

/**
 * The shortest first.
 * @param {string} path
 */
function endingsOf(path) {
  const parts = path.split("/").slice(1);
  return parts.map((_, count) => parts.slice(-1 - count).join("/")).filter(Boolean);
}

/** @param {number} count */
export function bytes(count) {
  return count < 2 ** 30 ? `${Math.round(count / 2 ** 20)} MB` : `${(count / 2 ** 30).toFixed(1)} GB`;
}

/**
 * The parts that there are, on one line.
 * @param {(string | false | null | undefined)[]} parts
 */
export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}
