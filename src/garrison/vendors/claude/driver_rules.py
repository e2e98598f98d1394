"""The permission rules that a worker gets besides those that Claude Code finds by itself."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field

from garrison.vendors.belongings import levels
from garrison.vendors.driving import Job
from garrison.vendors.pipelines import simple_commands
from garrison.vendors.reading.decoding import read_document

# One slash anchors a path at the folder of the settings that hold the rule, and two at the root of the file system.
_ANCHORED = re.compile(r"(?:Read|Edit|Write|NotebookEdit|Glob|Grep)\((?=/(?!/))")


class _Rules(Struct):
    allow: list[str] = []
    ask: list[str] = []
    deny: list[str] = []


class _Settings(Struct):
    permissions: _Rules = field(default_factory=_Rules)


def local_settings(job: Job) -> tuple[Path, ...]:
    """Claude Code looks for these in the checkout, also from a worktree. They may say how the user signs in."""
    file = job.checkout / ".claude/settings.local.json"
    return (file,) if file.is_file() else ()


def permissions(job: Job) -> dict[str, list[str]]:
    """Started in a subfolder it skips the root's project settings, so those are repeated here too."""
    allow = [rule for command in job.commands for rule in command_rules(command)]
    ask: list[str] = []
    deny = ["mcp__*"]
    for name in (
        level / ".claude" / file for level in levels(job) for file in ("settings.json", "settings.local.json")
    ):
        rules = (read_document(job.checkout / name, _Settings) or _Settings()).permissions
        anchor = job.worktree / name.parent.parent
        ask += (_anchored(rule, anchor) for rule in rules.ask)
        deny += (_anchored(rule, anchor) for rule in rules.deny)
        # Whether a file that came with the repository may allow anything is for Claude Code to decide.
        if not (job.worktree / name).exists():
            allow += (_anchored(rule, anchor) for rule in rules.allow)
    return {"allow": allow, "ask": ask, "deny": deny}


def command_rules(line: str) -> Iterator[str]:
    """Each command of a line is judged alone, without its redirections. Only the last may take more arguments."""
    commands = simple_commands(line)
    yield from (f"Bash({_escaped(command)})" for command in commands)
    yield from (f"Bash({_escaped(command)}:*)" for command in commands[-1:])


def _escaped(text: str) -> str:
    return re.sub(r"[\\()]", r"\\\g<0>", text)


def _anchored(rule: str, folder: Path) -> str:
    match = _ANCHORED.match(rule)
    literal = re.sub(r"[\\*?\[\]]", r"\\\g<0>", str(folder))
    return f"{match[0]}/{_escaped(literal)}{rule[match.end() :]}" if match else rule
