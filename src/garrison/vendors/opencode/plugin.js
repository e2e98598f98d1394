// Garrison's guards for OpenCode. `garrison install` writes this file, and `garrison uninstall` removes it.
// It passes events to `garrison hook opencode`. Without an answer, OpenCode works as it does without this file.
import { execFile } from "node:child_process";
import { readFile, stat } from "node:fs/promises";
import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath, URL } from "node:url";

const LAUNCHER = fileURLToPath(new URL("../garrison/run", import.meta.url));
const PATIENCE_MS = 2000;
const MAX_OUTPUT_BYTES = 8 << 20;
// A toast shown before a new session's view has opened is drawn beneath the messages, as are those that replace it.
const VIEW_OPENS_MS = 2000;

/** The reply to a payload. It is empty if anything fails or takes too long. */
function hook(payload) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify({ ...payload, pid: process.pid });
    const options = { timeout: PATIENCE_MS, killSignal: "SIGKILL" };
    const child = execFile("/bin/sh", [LAUNCHER, "hook", "opencode"], options, (error, reply) =>
      error ? reject(error) : resolve(reply),
    );
    child.stdin.on("error", () => {}).end(input);
  })
    .then((reply) => ({ ...JSON.parse(reply) }))
    .catch(() => ({}));
}

/** All that a command printed, where the agent would be given only a part. */
async function saved(path) {
  return path && (await stat(path)).size <= MAX_OUTPUT_BYTES ? readFile(path, "utf8") : undefined;
}

const ignore = () => {};
const lines = (texts) => texts.filter(Boolean).join("\n");
const textOf = (parts) => lines(parts.map((part) => part.type === "text" && part.text));

export const Garrison = async ({ client, directory }) => {
  const sessions = new Map();
  const calls = new Map();
  let events = Promise.resolve();

  function state(id) {
    if (!sessions.has(id)) sessions.set(id, { id, notes: [] });
    return sessions.get(id);
  }

  /** A session with its root. One that was resumed has to be looked up. */
  async function find(id) {
    const session = state(id);
    session.info ??= (await client.session.get({ path: { id } })).data;
    session.root ??= session.info.parentID ? (await find(session.info.parentID)).root : session;
    return session;
  }

  /** A note for the agent is kept until there is a message or a result to add it to. */
  async function send(session, moment, fields) {
    const { root } = session;
    const reply = await hook({
      hook_event_name: moment,
      session_id: root.id,
      turn_id: root.turn,
      cwd: directory,
      ...(session !== root && { agent_id: session.id, agent_type: session.agent }),
      model: session.model?.modelID,
      context_tokens: session.tokens,
      window: session.window,
      ...fields,
    });
    if (reply.for_agent) session.notes.push(reply.for_agent);
    if (reply.for_person) {
      const body = { title: "Garrison", message: reply.for_person, variant: "warning", duration: 15_000 };
      Promise.resolve(root.inView)
        .then(() => client.tui.showToast({ body }))
        .catch(ignore);
    }
    return reply;
  }

  async function prompted({ sessionID }, { message, parts }) {
    const session = await find(sessionID);
    const prompt = textOf(parts);
    const isFirst = !session.started;
    Object.assign(session, { started: true, agent: message.agent, model: message.model });
    if (session === session.root) {
      session.turn ??= message.id;
      if (isFirst) await send(session, "session_start", { source: session.isNew ? "startup" : "resume" });
      await send(session, "prompt", { prompt, is_notice: prompt.startsWith("<task id=") });
    } else if (isFirst) {
      await send(session, "subagent_start", { prompt });
    }
    if (session.notes.length && parts.length) {
      const text = lines(session.notes.splice(0));
      // Parts are ordered by id.
      parts.push({ id: `${parts.at(-1).id}g`, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    }
  }

  async function beforeTool({ tool, sessionID, callID }, { args }) {
    const call = { tool_name: tool, tool_use_id: callID, tool_input: args };
    const { deny } = await send(await find(sessionID), "before_tool", call);
    if (!deny) calls.set(callID, call);
    return deny;
  }

  async function afterTool({ tool, sessionID, callID, args }, result) {
    calls.delete(callID);
    const session = await find(sessionID);
    const { exit, outputPath, sessionId, background } = result.metadata ?? {};
    const child = tool === "task" ? sessionId : undefined;
    if (child && !background) await subagentEnded(session, await find(child), result).catch(ignore);
    const whole = tool === "bash" ? await saved(outputPath).catch(ignore) : undefined;
    const { output } = await send(session, "after_tool", {
      tool_name: tool,
      tool_use_id: callID,
      tool_input: args,
      tool_response: whole ?? result.output ?? textOf(result.content),
      ...(tool === "bash" && { exit_code: exit, failed: exit !== 0 }),
      child,
      in_background: background,
    });
    // The metadata tells of a timeout.
    if (output) result.output = lines([output, result.output.match(/<shell_metadata>[^<]*<\/shell_metadata>$/)?.[0]]);
    if (!session.notes.length) return;
    const text = lines(session.notes.splice(0));
    // An MCP tool's result is a list of blocks.
    if (result.content) result.content.push({ type: "text", text });
    else result.output += `\n\n${text}`;
  }

  /** A subagent that is sent back gets one more turn, and its parent reads the second report. */
  async function subagentEnded(parent, child, result) {
    const [, opening, report, closing] = result.output.match(/^(.*?<task_result>\n)(.*)(\n<\/task_result>.*)$/s);
    const { deny } = await send(child, "subagent_end", { last_assistant_message: report });
    if (!deny) return;
    child.sentBackBy = parent;
    const body = { agent: child.agent, model: child.model, parts: [{ type: "text", text: deny }] };
    const { data } = await client.session.prompt({ path: { id: child.id }, body });
    child.sentBackBy = undefined;
    const second = textOf(data.parts);
    await send(child, "subagent_end", { last_assistant_message: second, stop_hook_active: true });
    result.output = opening + (second || report) + closing;
  }

  /** No hook follows a tool that throws. */
  async function toolFailed(call, { sessionID, tool, state: { error, metadata } }) {
    if (tool === "task" && metadata?.sessionId) {
      await send(await find(metadata.sessionId), "subagent_end", { failed: true, stop_hook_active: true });
    }
    await send(await find(sessionID), "after_tool", { ...call, tool_response: error, failed: true });
  }

  /** Nothing waits for these, but they keep their order. */
  function tell(id, moment, fields) {
    events = events.then(async () => send(await find(id), moment, fields)).catch(ignore);
  }

  function turnEnded(session) {
    for (const child of sessions.values()) {
      if (child.sentBackBy === session) client.session.abort({ path: { id: child.id } }).catch(ignore);
    }
    if (session.turn) tell(session.id, "turn_end", { turn_id: session.turn });
    session.turn = undefined;
  }

  function observe({ type, properties: { sessionID, info, part, tool, permission } }) {
    if (type === "session.created") {
      Object.assign(state(info.id), { info, isNew: true, inView: setTimeout(VIEW_OPENS_MS, null, { ref: false }) });
    } else if (type === "message.updated" && info.tokens) {
      const { input, cache } = info.tokens;
      const session = state(info.sessionID);
      session.tokens = info.summary ? undefined : input + cache.read + cache.write || session.tokens;
    } else if (type === "message.part.updated" && part.state?.status === "error" && calls.has(part.callID)) {
      const call = calls.get(part.callID);
      calls.delete(part.callID);
      events = events.then(() => toolFailed(call, part)).catch(ignore);
    } else if (type === "permission.asked") {
      tell(sessionID, "approval_asked", calls.get(tool?.callID) ?? { tool_name: permission });
    } else if (type === "permission.replied") {
      tell(sessionID, "approval_answered");
    } else if (type === "session.idle") {
      turnEnded(state(sessionID));
    } else if (type === "session.deleted" && state(info.id).started && !info.parentID) {
      tell(info.id, "session_end");
    }
  }

  const safely = (handler) => (input, output) => (async () => handler(input, output))().catch(ignore);
  return {
    event: safely(({ event }) => observe(event)),
    "chat.message": safely(prompted),
    "chat.params": safely(({ sessionID, agent, model }) => {
      // A title is written by another agent, with a smaller model.
      if (agent === state(sessionID).agent) state(sessionID).window = model.limit.context || undefined;
    }),
    "tool.execute.before": async (input, output) => {
      const reason = await safely(beforeTool)(input, output);
      if (reason) throw new Error(reason);
    },
    "tool.execute.after": safely(afterTool),
  };
};
