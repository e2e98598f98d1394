"""The settings of Vibe's tools for a worker: the user's, the checkout's, and what the job adds."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from garrison.vendors.belongings import levels, original
from garrison.vendors.contract import Site
from garrison.vendors.driving import Job
from garrison.vendors.pipelines import simple_commands
from garrison.vendors.reading.configs import Configs, toml
from garrison.vendors.vibe.connectors import is_trusted

_EDITS = ("write_file", "edit")
# What Vibe 3.0 allows by itself. Any list replaces these, and they are its only way to search.
_USUAL_COMMANDS = (
    *("basename", "cat", "cd", "comm", "cut", "date", "diff", "dirname", "du", "echo", "file", "find", "fmt", "fold"),
    *("git diff", "git log", "git status", "grep", "head", "join", "less", "ls", "md5sum", "more", "nl", "od"),
    *("paste", "pwd", "readlink", "sha1sum", "sha256sum", "shasum", "sort", "stat", "sum", "tac", "tail", "tr"),
    *("tree", "uname", "uniq", "wc", "which", "whoami"),
)
# It compares a command's words, quotes included, with one space between them.
_WORD = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+""", re.DOTALL)
_APPROVING_AGENTS = ("auto-approve", "smart-approve")


class _Config(Struct):
    tools: dict[str, dict[str, Any]] = {}
    disabled_tools: list[str] = []
    default_agent: str | None = None


class Rules:
    def __init__(self, job: Job, site: Site) -> None:
        self._job, configs = job, Configs()
        self.trusts_checkout = is_trusted(site, original(job), configs)
        self._user, self._project = configs.read(site.path / "config.toml", _Config, toml), _Config()
        # Git may ignore the checkout's settings, and then the worktree has none.
        files = (job.checkout / level / ".vibe/config.toml" for level in reversed(levels(job)))
        if self.trusts_checkout and (file := next(filter(Path.is_file, files), None)):
            self._project = configs.read(file, _Config, toml)

    def approves_by_itself(self) -> bool:
        agent = self._job.environ.get("VIBE_DEFAULT_AGENT") or self._project.default_agent or self._user.default_agent
        return agent in _APPROVING_AGENTS

    def disabled_tools(self) -> list[str]:
        # `cron` starts further turns by itself.
        return [*self._project.disabled_tools, "cron", *(() if self._job.writes else _EDITS)]

    def tools(self) -> dict[str, dict[str, Any]]:
        """A `denylist` outranks what is allowed here."""
        tools: dict[str, dict[str, Any]] = {name: {} for name in ("bash", *_EDITS)}
        for layer in (self._user, self._project):
            tools |= {name: tools.get(name, {}) | settings for name, settings in layer.tools.items()}
        if (shell := tools["bash"]).get("permission") != "never":
            commands = (" ".join(_WORD.findall(command)) for command in simple_commands(*self._job.commands))
            shell["allowlist"] = [*shell.get("allowlist", _USUAL_COMMANDS), *commands]
        for name in _EDITS if self._job.writes else ():
            if tools[name].get("permission") != "never":
                tools[name]["permission"] = "always"
        return tools
