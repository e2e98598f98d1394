"""Codex's hooks. They see the tools that a script calls, and not the script."""

import os
import time

from garrison.base.lazy import load
from garrison.vendors import claude_hooks
from garrison.vendors import payloads as p
from garrison.vendors.codex.tools import kind_of
from garrison.vendors.hooking import Event, Moment
from garrison.world.terms import ToolKind

_MOMENTS = {**claude_hooks.MOMENTS, "Interrupt": Moment.TURN_END}
EVENTS = tuple(_MOMENTS)
TELLS_AGENT, TELLS_PERSON = claude_hooks.TELLS_AGENT, claude_hooks.TELLS_PERSON

# Where `apply_patch` is the command that a line runs, perhaps after a `cd`.
_SHELL_PATCH = r"""(?m)(?:\bcd[ \t]+(?:'([^'\n]*)'|"([^"\n]*)"|([^\s;&]+))[ \t]*&&|^|[;&|(])[ \t]*apply_?patch\b"""

render = claude_hooks.render


def parse(payload: "p.Json") -> Event | None:
    if (event := claude_hooks.parse("codex", _MOMENTS, payload)) is None:
        return None
    if event.agent is None:
        # A subagent has turns of its own.
        event.turn = p.text(payload, "turn_id")
    elif event.moment is Moment.SUBAGENT_END:
        event.agent_transcript = p.text(payload, "agent_transcript_path")
        event.transcript = _root_rollout(event.transcript, event.session)
    else:
        event.agent_transcript, event.transcript = event.transcript, _root_rollout(event.transcript, event.session)
    if event.tool_name:
        # A patch that is sent through the shell starts twice, and ends once.
        event.call = p.text(payload, "parent_tool_use_id") or event.call
        # A tool's namespace is joined to its name with nothing between.
        event.tool_name = event.tool_name.removeprefix("collaboration")
        p.describe_call(
            event, ToolKind.SHELL if event.tool_name == "Bash" else kind_of(event.tool_name), task="message"
        )
        _patch(event, p.text(event.arguments, "command") or "")
    if event.moment is Moment.AFTER_TOOL:
        _result(event, payload)
    return event


def _patch(event: Event, script: str) -> None:
    before, begins, patch = script.partition("*** Begin Patch")
    if event.tool is ToolKind.EDIT:
        event.edits = p.absolute(event.cwd, p.patched_paths(patch))
    elif event.command and begins and (sent := load("re").search(_SHELL_PATCH, before[-4096:])):
        folder = os.path.join(event.cwd or "", os.path.expanduser(sent[1] or sent[2] or sent[3] or ""))
        event.tool, event.edits = ToolKind.EDIT, p.absolute(folder, p.patched_paths(patch))


def _result(event: Event, payload: "p.Json") -> None:
    """A command's exit code is not given."""
    event.output = p.as_text(payload.get("tool_response"))
    event.in_background = event.tool_name == "spawn_agent"
    if event.tool_name == "apply_patch":
        event.exit_code = p.as_number((event.output or "").partition("\n")[0].removeprefix("Exit code: "))
        event.failed = None if event.exit_code is None else event.exit_code != 0
    elif event.tool is ToolKind.CONNECTOR:
        event.failed = p.table(payload, "tool_response").get("isError") is True


def _root_rollout(rollout: str | None, root: str) -> str | None:
    """Given any rollout of the family. The root's lies under the day on which it began, which its UUID holds."""
    ending = f"-{root}.jsonl"
    if rollout is None or rollout.endswith(ending):
        return rollout
    try:
        day = time.strftime("%Y/%m/%d", time.localtime(int(root.replace("-", "")[:12], 16) / 1000))
        folder = os.path.normpath(os.path.join(rollout, "../../../..", day))
        return next((os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(ending)), None)
    except (OSError, ValueError):
        return None
