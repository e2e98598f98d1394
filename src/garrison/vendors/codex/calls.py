"""What kind of work a Codex call is. Most models wrap their tools in a script, which is only glanced at."""

import os
import re

from msgspec import Raw, Struct

from garrison.vendors.codex.tools import kind_of
from garrison.vendors.reading.calls import Call, patch_call, tool_call
from garrison.vendors.reading.decoding import Name, decode_if
from garrison.world.terms import Contact

_PATCH = "*** Begin Patch"
_SCRIPTED_TOOL = re.compile(r"\btools\.(\w+)")
_LEADING_CD = re.compile(r"""\s*+cd\s++["']?([^&"'\n]{1,1000}?)["']?\s{0,100}+&&""")
_APPLIED = "Success. Updated the following files:\n"
_CHANGED = re.compile(r"^[AMD] (.{1,4096})$", re.MULTILINE)


class _Arguments(Struct):
    cmd: str | None = None
    command: str | list[str] | None = None
    workdir: Name | None = None

    def script(self) -> str:
        command = self.cmd or self.command or ""
        return command if isinstance(command, str) else "\n".join(command)


class _Output(Struct):
    output: str


class _Error(Struct):
    message: str


def contact(status: str | None, error: Raw) -> Contact | None:
    """Of an MCP call. What the server itself calls an error is a failed call with a result, and no `error`."""
    if (failure := decode_if(error, _Error)) is None:
        return {"completed": Contact.ANSWERED, "failed": Contact.ERRED}.get(status or "")
    cause = failure.message.partition("Caused by:")[2].strip().removeprefix("0: ")
    if cause == "Transport closed":
        return Contact.CLOSED
    if cause.startswith("Transport send error"):
        return Contact.UNREACHABLE
    # With no cause it was refused or cancelled, and never sent.
    return Contact.ERRED if cause else None


def describe(name: str, text: str) -> Call:
    if _PATCH in text and name in ("apply_patch", "exec", "exec_command", "shell", "shell_command"):
        return patch_call(text)
    if name == "exec":
        name = match[1] if (match := _SCRIPTED_TOOL.search(text)) else name
    elif arguments := decode_if(text, _Arguments):
        text = arguments.script()
    return tool_call(kind_of(name), command=text)


def patch_folder(text: str) -> str:
    """Where a patch's relative paths start, relative to the session's folder."""
    arguments = decode_if(text, _Arguments) or _Arguments()
    script = arguments.command[-1] if isinstance(arguments.command, list) and arguments.command else arguments.script()
    moved = _LEADING_CD.match(script)
    return os.path.join(arguments.workdir or "", moved[1] if moved else "")


def patched_files(output: str) -> list[str]:
    """The files that a patch's output lists. Old versions (0.98) record edits nowhere else."""
    if wrapped := decode_if(output, _Output):
        output = wrapped.output
    return _CHANGED.findall(output.partition(_APPLIED)[2])
