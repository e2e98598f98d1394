"""The variables by which a process shows which agent started it, and the names that the agents run under.

Seen in the children of the pinned CLIs. CLAUDECODE is not among them: it names no session and no process.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from garrison.vendors.shelling import shell_of

_MAX_ID_LENGTH = 128


class Mark(NamedTuple):
    vendor: str
    session: str | None
    # The agent's, as its own process table numbers it.
    pid: int | None


class Marking(NamedTuple):
    # Is given the name of a program, and its path.
    is_agent: Callable[[str, str], bool]
    # The first of these that is set holds the session's id.
    session: tuple[str, ...] = ()
    pid: str | None = None
    # All of these together show the vendor, and no more.
    flags: tuple[str, ...] = ()
    # Every child is told its session.
    always_names: bool = False
    # While the agent runs a session, it holds open a file with that session's id in its path.
    holds_open: bool = False
    # Only hooks are told their session.
    names_to_hooks: bool = False
    # The subcommands that make it a daemon, which serves any number of sessions and outlives them.
    daemons: tuple[str, ...] = ()


MARKINGS = {
    # Commands and hooks get both; MCP servers only the session.
    "claude": Marking(
        lambda name, path: (
            name in ("claude", "claude.exe") or "/claude/versions/" in path or "/claude-code/cli" in path
        ),
        session=("CLAUDE_CODE_SESSION_ID",),
        pid="CLAUDE_PID",
        always_names=True,
    ),
    # The first is the root's id, also in a subagent's command. Hooks and MCP servers get neither.
    "codex": Marking(
        lambda name, path: name in ("codex", "codex.js") or name.startswith(("codex-x86_64", "codex-aarch64")),
        session=("CODEX_SESSION_ID", "CODEX_THREAD_ID"),
        holds_open=True,
        daemons=("app-server",),
    ),
    # Commands and MCP servers get the flag; only hooks are told the session.
    "gemini": Marking(
        lambda name, path: name in ("gemini", "gemini.js") or "/gemini-cli/dist/" in path,
        session=("GEMINI_SESSION_ID",),
        flags=("GEMINI_CLI",),
        names_to_hooks=True,
    ),
    # Its launcher sets the first, which a user might set too; its shell tool adds the second.
    "vibe": Marking(
        lambda name, path: name in ("vibe", "vibe-rs", "vibe-acp", "vibe-app-server"),
        flags=("VIBE_APP_SERVER_BIN", "NO_TTY"),
    ),
    "deepseek": Marking(
        lambda name, path: name == "dsh" or name.startswith("deepseek-harness") or "@deepseek-ai/dsh" in path,
        session=("DSH_SESSION_ID",),
        holds_open=True,
    ),
    "opencode": Marking(
        lambda name, path: name.lstrip(".") in ("opencode", "opencode.exe"),
        pid="OPENCODE_PID",
        daemons=("serve", "web"),
    ),
}
VARIABLES = tuple(name for m in MARKINGS.values() for name in (*m.session, m.pid, *m.flags) if name)
# How their entries in a process's environment begin.
PREFIXES = tuple(f"{name}=".encode() for name in VARIABLES)
# What else an agent tells its children. Whole names, since the user's sign-in and settings share their prefixes.
_WIRING = (
    *("AI_AGENT", "CLAUDECODE", "CLAUDE_EFFORT", "CLAUDE_ENV_FILE", "CLAUDE_PROJECT_DIR", "CLAUDE_JOB_DIR"),
    *("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH"),
    *("CLAUDE_CODE_SSE_PORT", "SANDBOX_RUNTIME"),
    *("CODEX_CI", "CODEX_TOOL_CALL_ID", "CODEX_VERSION", "CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS"),
    *("CODEX_INTERNAL_ORIGINATOR_OVERRIDE", "CODEX_PERMISSION_PROFILE"),
    *("GEMINI_CLI_IN_SHELL", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_CWD", "GEMINI_PROJECT_DIR", "GEMINI_PLANS_DIR"),
    *("DSH_PROFILE", "DSH_PROFILE_DIR", "DSH_SHELL"),
    *("AGENT", "OPENCODE"),
    "GARRISON_OUTER_PID",
)
_WIRING_FAMILIES = (
    *("CLAUDE_CODE_CHILD_", "CLAUDE_CODE_MESSAGING_", "CLAUDE_CODE_PERSONS_", "CLAUDE_CODE_SESSION_"),
    *("CLAUDE_CODE_STARTER_", "CODEX_MANAGED_", "CODEX_SANDBOX", "GEMINI_CLI_IDE_"),
)


def without_sessions(environ: Mapping[str, str]) -> dict[str, str]:
    """The environment for a new agent, which must not take itself for the child of whichever one started us."""
    inherited = {*VARIABLES, *_WIRING, *_shim_variables(environ)}
    return {k: v for k, v in environ.items() if k not in inherited and not k.startswith(_WIRING_FAMILIES)}


def _shim_variables(environ: Mapping[str, str]) -> Iterator[str]:
    """The user's own prefix or BASH_ENV stays. A vendor's settings name our shim again for its own commands."""
    for shim in filter(None, (shell_of(vendor).shim for vendor in MARKINGS)):
        folder, name = os.path.split(environ.get(shim.setting[-1], ""))
        if name == shim.file_name and os.path.isfile(os.path.join(folder, "run")):
            yield shim.setting[-1]
        yield from (variable for variable, value in shim.companions if environ.get(variable) == value)


def marks(variables: Mapping[str, str]) -> tuple[Mark, ...]:
    """More than one where an agent was started by another vendor's."""
    found = []
    for vendor, marking in MARKINGS.items():
        session = next(filter(_is_id, (variables.get(name, "") for name in marking.session)), None)
        pid = _pid(variables.get(marking.pid or "", ""))
        if session or pid or (marking.flags and all(variables.get(name) for name in marking.flags)):
            found.append(Mark(vendor, session, pid))
    return tuple(found)


def is_command(vendor: str, variables: Mapping[str, str]) -> bool:
    """Whether an agent's child may be a command of the model's, rather than a hook or an errand of the CLI's own."""
    own = (mark for mark in marks(variables) if mark.vendor == vendor)
    return any(not (mark.session and MARKINGS[vendor].names_to_hooks) for mark in own)


def agent_vendor(program_path: str) -> str | None:
    name = os.path.basename(program_path)
    return next((vendor for vendor, marking in MARKINGS.items() if marking.is_agent(name, program_path)), None)


def is_daemon(vendor: str, command_line: Sequence[str], program_path: str) -> bool:
    """Only the word after the program counts: any later one may be a prompt."""
    subcommand = next((word for before, word in pairwise(command_line) if before == program_path), None)
    return subcommand in MARKINGS[vendor].daemons


def _is_id(text: str) -> bool:
    """Anyone can set a variable, and this one is stored and shown."""
    return len(text) <= _MAX_ID_LENGTH and text.isascii() and text.replace("-", "").replace("_", "").isalnum()


def _pid(text: str) -> int | None:
    return int(text) or None if text.isascii() and text.isdigit() and len(text) < 10 else None
