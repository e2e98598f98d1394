// Fits OpenCode to a sprint's worker. Only a plugin sees the user's rules once they are all merged.
// The last rule that matches a call decides it, and a call that has to ask is refused.

import process from "node:process";

// Its own pauses between tries are shorter than this.
const LONG_WAIT_MS = 60_000;

/** Whether a pattern covers a text. A closing ` *` also stands for no arguments. */
function covers(pattern, text) {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replaceAll("*", ".*")
    .replaceAll("?", ".");
  return new RegExp(`^${source.replace(/ \.\*$/, "( .*)?")}$`, "s").test(text);
}

/** The rules of these layers for one permission, as [pattern, action], in order. */
function rulesFor(name, layers) {
  return layers
    .flatMap((layer) => Object.entries(typeof layer === "string" ? { "*": layer } : (layer ?? {})))
    .filter(([permission]) => covers(permission, name))
    .flatMap(([, rules]) => (typeof rules === "string" ? [["*", rules]] : Object.entries(rules)));
}

/** Each goes straight after the rule that would ask about it, so a rule that denies keeps all its effect. */
function allowing(rules, patterns) {
  const asker = (pattern) => rules.findLast(([wider, action]) => action === "ask" && covers(wider, pattern));
  return rules.flatMap((rule) => [rule, ...patterns.filter((p) => asker(p) === rule).map((p) => [p, "allow"])]);
}

/** An object keeps a repeated key in its first place, and it is the last that counts. */
function table(entries) {
  return Object.fromEntries(entries.filter(([key], at) => entries.findLastIndex(([other]) => other === key) === at));
}

export const GarrisonWorker = async ({ client }, job) => ({
  config: async (config) => {
    const agent = ((config.agent ??= {})[config.default_agent ?? "build"] ??= {});
    const layers = [config.permission, agent.permission];
    const shell = rulesFor("bash", [{ bash: "allow" }, ...layers]).map(([pattern, action]) =>
      !job.writes && pattern === "*" && action === "allow" ? [pattern, "ask"] : [pattern, action],
    );
    const outside = rulesFor("external_directory", layers);
    const own = {
      bash: table(allowing(shell, job.commands)),
      // With no rule of the user's, it asks about all but a few folders of its own, which a `*` here would take away.
      external_directory: table([[job.scratch, "allow"], ...allowing(outside, [job.scratch])]),
      edit: job.writes ? table(allowing(rulesFor("edit", layers), ["*"])) : "deny",
      task: "deny",
    };
    agent.permission = table([...Object.entries(agent.permission ?? {}), ...Object.entries(own)]);
    agent.steps = job.steps;
    for (const server of Object.values(config.mcp ?? {})) server.enabled = false;
  },

  // At a usage limit it waits in silence for as long as the server asks, which can be days.
  event: async ({ event: { type, properties } }) => {
    const { sessionID, status } = properties ?? {};
    if (type === "session.status" && status.type === "retry" && status.next - Date.now() > LONG_WAIT_MS) {
      const line = JSON.stringify({ type: "garrison_long_wait", sessionID, message: status.message });
      process.stdout.write(`${line}\n`);
      await client.session.abort({ path: { id: sessionID } });
    }
  },
});
