"""Which commands there are, and under which heading."""

from collections.abc import Iterator, MutableMapping
from importlib import import_module

import click

SECTIONS = {
    "See": ("up", "status", "top", "replay", "alert", "rename", "jump", "orphans", "connectors", "load", "usage"),
    "Guard": ("install", "uninstall", "doctor", "hook", "lease", "worktree", "exec", "distill", "log"),
    "Hand off": ("ticket", "handoff", "wave", "artifact", "gate", "signals", "sprint", "mcp", "ledger"),
    "Upkeep": ("dochistory", "audit", "diet", "classify", "release", "service", "config", "completion"),
}
_HIDDEN = ("stream",)
# Any other command is the function of its name, in the module of its name.
_ELSEWHERE = {"uninstall": ("install", "uninstall"), "exec": ("distill", "execute")}


class Catalogue(MutableMapping[str, click.Command]):
    """Knows every name, but imports a command only when it is looked up, so that none pays for the others."""

    def __init__(self) -> None:
        names = (name for names in (*SECTIONS.values(), _HIDDEN) for name in names)
        self._commands: dict[str, click.Command | None] = dict.fromkeys(names)

    def __getitem__(self, name: str) -> click.Command:
        return self._commands[name] or _imported(name)

    def __setitem__(self, name: str, command: click.Command) -> None:
        self._commands[name] = command

    def __delitem__(self, name: str) -> None:
        del self._commands[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._commands)

    def __len__(self) -> int:
        return len(self._commands)


def _imported(name: str) -> click.Command:
    module, function = _ELSEWHERE.get(name, (name, name))
    command: click.Command = getattr(import_module(f"garrison.cli.{module}"), function)
    return command
