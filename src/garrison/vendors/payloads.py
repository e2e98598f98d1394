"""What the vendors' `hooks.py` share in reading a payload. A field that is missing or of another type is unknown."""

import os

from garrison.base import quick_json as json
from garrison.vendors.hooking import Event, Moment
from garrison.world.terms import ToolKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    Json = Mapping[str, Any]

_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")
_PATH_ARGUMENTS = ("file_path", "filePath", "notebook_path", "path")


def text(fields: "Json", name: str) -> str | None:
    value = fields.get(name)
    return value if isinstance(value, str) and value else None


def number(fields: "Json", name: str) -> int | None:
    value = fields.get(name)
    return value if type(value) is int and 0 <= value < 1 << 53 else None


def table(fields: "Json", name: str) -> "Json":
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def as_number(digits: str) -> int | None:
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 16 else None


def as_text(result: object) -> str | None:
    """A tool's result, which is a text, a list of blocks, or the tool's own structure."""
    if result is None or isinstance(result, str):
        return result
    if isinstance(result, list) and all(isinstance(block, dict) and text(block, "text") for block in result):
        return "\n".join(block["text"] for block in result)
    return json.dumps(result, ensure_ascii=False)


def begin(vendor: str, moments: "Mapping[str, Moment]", payload: "Json") -> Event | None:
    """From the fields that every vendor has taken from Claude Code, and that our plugins send too."""
    moment, session = moments.get(text(payload, "hook_event_name") or ""), text(payload, "session_id")
    if moment is None or session is None:
        return None
    event = Event(vendor, moment, session, payload)
    event.cwd, event.transcript = text(payload, "cwd"), text(payload, "transcript_path")
    event.agent, event.role = text(payload, "agent_id"), text(payload, "agent_type")
    event.source, event.model = text(payload, "source"), text(payload, "model")
    event.text = text(payload, "prompt" if moment is Moment.PROMPT else "last_assistant_message")
    event.is_retry = payload.get("stop_hook_active") is True
    event.tool_name, event.call = text(payload, "tool_name"), text(payload, "tool_use_id")
    event.arguments, event.duration_ms = table(payload, "tool_input"), number(payload, "duration_ms")
    return event


def describe_call(event: Event, kind: ToolKind, *, folder: str = "workdir", task: str = "prompt") -> None:
    """`folder` and `task` name the arguments that hold a command's folder and a subagent's task."""
    event.tool, arguments = kind, event.arguments
    if kind is ToolKind.EDIT:
        paths = (text(arguments, name) or "" for name in _PATH_ARGUMENTS)
        event.edits = absolute(event.cwd, (os.path.expanduser("~") + x[1:] if x.startswith("~/") else x for x in paths))
    elif kind is ToolKind.SHELL:
        event.command = text(arguments, "command")
        event.cwd = next(iter(absolute(event.cwd, [text(arguments, folder)])), event.cwd)
    elif kind is ToolKind.DELEGATE:
        event.text = text(arguments, task)
    elif kind is ToolKind.CONNECTOR and event.tool_name and event.tool_name.startswith("mcp__"):
        event.tool_name = event.tool_name.split("__", 2)[-1]


def absolute(folder: str | None, paths: "Iterable[str | None]") -> list[str]:
    """Each once. One that is relative to an unknown folder, or that no file can have, is left out."""
    joined = (os.path.join(folder or "", path) for path in paths if path and "\0" not in path)
    return list(dict.fromkeys(os.path.normpath(path) for path in joined if os.path.isabs(path)))


def patched_paths(patch: str) -> list[str]:
    """Of a patch in OpenAI's format, where a line of a file's own text starts with `+`, `-` or a space."""
    paths, in_hunk = [], False
    for line in patch.split("\n"):
        # Outside a hunk a header may be indented.
        if (line if in_hunk else line.lstrip()).startswith(_PATCH_HEADERS):
            paths.append(line.partition(":")[2].strip())
            in_hunk = line.lstrip().startswith(("*** Update", "*** Move"))
    return paths


def joined(notes: "Iterable[str | None]") -> str:
    return "\n".join(filter(None, notes))


def tail(path: str, size: int) -> bytes:
    """The end of a vendor's own log, for what a payload leaves out."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            return file.read(size)
    except (OSError, ValueError):
        return b""
