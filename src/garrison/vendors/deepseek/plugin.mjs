// Garrison's guards for DeepSeek Harness. `garrison install` writes this file, and `garrison uninstall` removes it.
// It passes events to `garrison hook deepseek`. Without an answer, the harness works as it does without this file.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

const LAUNCHER = fileURLToPath(new URL("../garrison/run", import.meta.url));
const PATIENCE_MS = 2000;
const MAX_OUTPUT_BYTES = 8 << 20;

/** The reply to a payload. It is empty if anything fails or takes too long. */
function hook(payload) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify({ ...payload, pid: process.pid });
    const options = { timeout: PATIENCE_MS, killSignal: "SIGKILL" };
    const child = execFile("/bin/sh", [LAUNCHER, "hook", "deepseek"], options, (error, reply) =>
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
const textOf = (blocks) => lines(blocks.map((block) => block.type === "text" && block.text));
const content = (text) => [{ type: "text", text }];
const message = (text) => ({ id: randomUUID(), role: "user", content: content(text), source: { kind: "garrison" } });
const NOTICES = ["subagent-settled", "tool-jobs"];
// The harness's own last lines of a command's result: the exit code, a timeout, a refusal by the sandbox.
const MARKERS = /(\n\[(exit code|killed|stopped|timed out|sandbox)[^\n]*\])+$/;

export const name = "garrison";

export function apply(ctx) {
  const sessions = new Map();
  let events = Promise.resolve();

  function state({ header }) {
    if (!sessions.has(header.id)) {
      // A fork names a parent too, but is a session of its own.
      const parent = header.origin === "subagent" ? header.parentSession : undefined;
      const root = sessions.get(parent)?.root ?? parent ?? header.id;
      sessions.set(header.id, { id: header.id, root, isChild: root !== header.id, calls: new Map() });
    }
    return sessions.get(header.id);
  }

  function payload(session, moment, fields) {
    const { id, root, isChild, model, tokens, window } = state(session);
    return {
      hook_event_name: moment,
      session_id: root,
      turn_id: sessions.get(root)?.turn,
      cwd: ctx.get("workingDirectory")?.get(session) ?? session.header.cwd,
      ...(isChild && { agent_id: id, agent_type: session.header.agentPreset }),
      model,
      context_tokens: tokens,
      window,
      ...fields,
    };
  }

  const ask = (session, moment, fields) => hook(payload(session, moment, fields));

  /** Nothing waits for these, but they keep their order. */
  function tell(session, moment, fields) {
    const told = payload(session, moment, fields);
    events = events.then(() => hook(told));
  }

  /** The notes to add to a step. */
  async function prompted({ agent: { session }, messages }) {
    const mine = state(session);
    const said = messages.filter(({ source }) => source.kind === "user" || NOTICES.includes(source.kind));
    const prompt = lines(said.map((one) => textOf(one.content)));
    const replies = [];
    if (!mine.started) {
      mine.started = true;
      const start = mine.isChild ? ["subagent_start", { prompt }] : ["session_start", { source: mine.source }];
      replies.push(await ask(session, ...start));
    }
    if (said.length && !mine.isChild) {
      const isNotice = said.some(({ source }) => source.kind !== "user");
      replies.push(await ask(session, "prompt", { prompt, is_notice: isNotice }));
    }
    return lines(replies.map((reply) => reply.for_agent));
  }

  async function beforeTool(call) {
    const fields = { tool_name: call.name, tool_use_id: call.callId, tool_input: call.arguments };
    const { deny } = await ask(call.agent.session, "before_tool", fields);
    if (!deny) state(call.agent.session).calls.set(call.callId, fields);
    return deny;
  }

  async function afterTool(call, { value, isError, content: blocks }, decision) {
    const { calls } = state(call.agent.session);
    const fields = calls.get(call.callId);
    if (!calls.delete(call.callId)) return decision;
    const shown = textOf(decision.content ?? blocks);
    const ran = call.name === "bash" && value?.stdout;
    const whole = async (stream) => (await saved(stream.spillPath).catch(ignore)) ?? stream.text;
    const { output, for_agent: note } = await ask(call.agent.session, "after_tool", {
      ...fields,
      tool_response: ran ? lines([await whole(value.stdout), await whole(value.stderr)]) : shown,
      failed: ran ? value.exitCode !== 0 : isError,
      exit_code: value?.exitCode,
      child: value?.subagentId,
      in_background: Boolean(value?.jobId ?? value?.subagentId),
    });
    const replaces = output && decision.kind === "accept" && !("value" in decision);
    return {
      ...decision,
      ...(replaces && { content: content(output + (shown.slice(-2000).match(MARKERS)?.[0] ?? "")) }),
      ...(note && { additionalContexts: [...(decision.additionalContexts ?? []), message(note)] }),
    };
  }

  /** Steering a subagent that is about to stop gives it another step. */
  async function stopping({ agent }) {
    const mine = state(agent.session);
    if (!mine.isChild) return;
    const fields = { last_assistant_message: mine.said, stop_hook_active: mine.sentBack };
    const { deny } = await ask(agent.session, "subagent_end", fields);
    if (deny && !mine.sentBack) {
      mine.sentBack = true;
      agent.steer(message(deny));
    } else {
      mine.reported = true;
    }
  }

  function observe(session, { type, data }) {
    const mine = state(session);
    if (type === "turn/start") {
      Object.assign(mine, { turn: String(data.turn), sentBack: false, reported: false, said: undefined });
    } else if (type === "request/context") {
      Object.assign(mine, { model: data.model, window: data.contextWindow });
    } else if (type === "assistant/message") {
      const { inputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = data.usage ?? {};
      mine.tokens = inputTokens + cacheReadTokens + cacheWriteTokens || mine.tokens;
      mine.said = textOf(data.message.content);
    } else if (type === "compaction/summary") {
      mine.tokens = undefined;
    } else if (type === "approval/asked") {
      tell(session, "approval_asked", mine.calls.get(data.callId) ?? { tool_name: data.toolName });
    } else if (type === "approval/decided") {
      tell(session, "approval_answered");
    } else if (type === "turn/end" && !mine.reported) {
      // A subagent gets here only if it was cut off, and then it cannot be sent back.
      const fields = { last_assistant_message: mine.said, failed: data.reason.kind === "error" };
      tell(session, mine.isChild ? "subagent_end" : "turn_end", { ...fields, stop_hook_active: mine.isChild });
    }
  }

  function disposed({ agent: { session } }) {
    const { id, started, isChild } = state(session);
    if (started && !isChild) tell(session, "session_end");
    sessions.delete(id);
  }

  const safely =
    (handler) =>
    (...given) =>
      (async () => handler(...given))().catch(ignore);
  ctx.on("agent/created", safely(({ agent, source }) => void (state(agent.session).source = source)));
  ctx.on("agent/disposed", safely(disposed));
  ctx.on("agent/turn-stopping", safely(stopping));
  ctx.on("session/event", safely(observe));
  ctx.on("agent/pre-step", async (step, next) => {
    const decision = await next();
    const note = decision.kind === "enter" && (await safely(prompted)(step));
    return note ? { ...decision, messages: [...decision.messages, message(note)] } : decision;
  });
  ctx.on("tools/pre-execute", async (call, next) => {
    const reason = await safely(beforeTool)(call);
    return reason ? { kind: "deny", reason } : next();
  });
  ctx.on("tools/post-execute", async (call, result, next) => {
    const decision = await next();
    return (await safely(afterTool)(call, result, decision)) ?? decision;
  });
}
