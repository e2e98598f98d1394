"""A worker's rules for Gemini CLI's policy engine, in which the highest priority wins.

What a job allows has the lowest priority of the user's tier, so every rule of the user's outranks it.
"""

import json
import os
import re
from pathlib import Path

from msgspec import Struct, field

from garrison.vendors.belongings import original
from garrison.vendors.contract import Site
from garrison.vendors.driving import Job
from garrison.vendors.gemini.connectors import Security, is_trusted
from garrison.vendors.pipelines import simple_commands
from garrison.vendors.reading.configs import Configs, json_with_comments

_SHELL = "run_shell_command"
# Leaving plan mode is approved by itself when headless, and switches to approving everything.
_NEVER = ["invoke_agent", "enter_plan_mode", "exit_plan_mode"]
_EDITS = ["write_file", "replace"]
_SOME_COMMANDS = re.compile(r"(?:run_shell_command|ShellTool)\((.+)\)")
# The middle two are those that Gemini CLI gives to `tools.allowed` and `tools.exclude`.
_LOWEST, _ALLOWED, _EXCLUDED, _HIGHEST = 0, 300, 400, 999


class _Tools(Struct):
    allowed: list[str] | None = None
    exclude: list[str] = []


class _Settings(Struct, rename="camel"):
    tools: _Tools = field(default_factory=_Tools)
    security: Security = field(default_factory=Security)
    policy_paths: list[str] = []


class Rules:
    def __init__(self, job: Job, site: Site) -> None:
        self._job, self._site, self._configs = job, site, Configs()
        self._original = original(job)
        self._user = self._read(site.path)
        # Git may ignore the checkout's settings, and then the worktree has none.
        self._project = self._read(self._original / ".gemini") if self.trusts_checkout() else _Settings()
        allowed = self._project.tools.allowed
        self._allowed = (self._user.tools.allowed or []) if allowed is None else allowed

    def trusts_checkout(self) -> bool:
        if said := self._job.environ.get("GEMINI_CLI_TRUST_WORKSPACE"):
            return said == "true"
        is_asked = self._user.security.folder_trust.enabled
        return not is_asked or is_trusted(self._site, self._original, self._configs)

    def own_policies(self) -> list[Path]:
        named = [*self._user.policy_paths, *self._project.policy_paths]
        paths = [self._site.user_home / p[2:] if p.startswith("~/") else self._job.folder / p for p in named]
        return list(filter(os.path.exists, paths or [self._site.path / "policies"]))

    def whole_tools(self) -> list[str]:
        """An entry of `tools.allowed` for some commands would deny all others, so those move to the policy."""
        return [tool for tool in self._allowed if not _SOME_COMMANDS.fullmatch(tool)]

    def policy(self) -> str:
        job = self._job
        denied = _NEVER + ([] if job.writes else _EDITS) + ([] if job.writes or job.commands else [_SHELL])
        own_commands = [match[1] for match in map(_SOME_COMMANDS.fullmatch, self._allowed) if match]
        # A redirection is refused unless its rule says otherwise.
        redirects = [line for line in job.commands if "<" in line or ">" in line]
        rules = [
            *_tools("deny", _HIGHEST, denied),
            *_tools("deny", _EXCLUDED, self._project.tools.exclude),
            *_commands(_ALLOWED, own_commands),
            *_commands(_LOWEST, redirects + simple_commands(*redirects), allowRedirection=True),
            *_commands(_LOWEST, [*job.commands, *simple_commands(*job.commands)]),
        ]
        return "\n".join(map(_toml, rules))

    def _read(self, folder: Path) -> _Settings:
        return self._configs.read(folder / "settings.json", _Settings, json_with_comments)


def _tools(decision: str, priority: int, names: list[str]) -> list[dict[str, object]]:
    return [{"toolName": names, "decision": decision, "priority": priority}] if names else []


def _commands(priority: int, prefixes: list[str], **options: bool) -> list[dict[str, object]]:
    rule: dict[str, object] = {"toolName": _SHELL, "decision": "allow", "priority": priority}
    return [rule | {"commandPrefix": list(dict.fromkeys(prefixes)), **options}] if prefixes else []


def _toml(rule: dict[str, object]) -> str:
    """These values are spelled in TOML as in JSON."""
    return "[[rule]]\n" + "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in rule.items())
