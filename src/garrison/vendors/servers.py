"""What a vendor says of its MCP servers. Each has a `connectors` module with an `MCP` of its own.

A `Launch` holds a config's secrets. It is used to recognise a process and to probe, and never leaves memory.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Self

from garrison.base.git import find_checkout, real
from garrison.vendors.contract import Site
from garrison.vendors.reading.configs import Configs
from garrison.world.terms import Evidence

Scalar = str | int | float | bool
# The `:-TEXT` that may follow a variable's name. It ends at the next such, or an unclosed one would be read many times.
SHELL_DEFAULT = r"(?::-(?P<default>(?>(?:(?!\$\{\w++:-)[^}])*)))?"


class Transport(StrEnum):
    STDIO = "stdio"
    HTTP = "http"
    SSE = "sse"
    WEBSOCKET = "ws"


@dataclass(frozen=True, repr=False)
class Launch:
    transport: Transport
    command: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str | None = None
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    # How the vendor refers to a variable in any of the above: groups `name`, and perhaps `default` or `file`.
    variable: re.Pattern[str] | None = None
    # The vendor hands on its whole environment, not just the usual few variables.
    inherits: bool = True

    def __post_init__(self) -> None:
        if not (self.command and self.command[0] if self.transport is Transport.STDIO else self.url):
            raise ValueError("nothing to run or call")


class Server(NamedTuple):
    name: str
    file: Path
    launch: Launch
    for_project: bool = False
    # Why the vendor leaves it alone: DISABLED or NOT_APPROVED.
    off: Evidence | None = None


class Place(NamedTuple):
    """Where a session starts. All three are real paths, and outside git they are the same."""

    folder: Path
    worktree: Path
    repository: Path

    @classmethod
    def of(cls, folder: Path | str) -> Self:
        folder = real(folder)
        checkout = find_checkout(folder)
        return cls(folder, checkout.root, checkout.repository()) if checkout else cls(folder, folder, folder)

    def downwards(self) -> list[Path]:
        """From the worktree's root to the folder."""
        depth = len(self.folder.parts) - len(self.worktree.parts)
        return [*reversed(self.folder.parents[:depth]), self.folder]


class Exit(Enum):
    """When the end of a server's process, under a session that goes on, is a fault."""

    ALWAYS = auto()
    # The vendor also starts a server for a moment, just to list its tools.
    ONCE_CALLED = auto()
    # The user can switch a server off and leave no trace, and the vendor records a real loss itself.
    NEVER = auto()


class Mcp(NamedTuple):
    # The servers of a session that starts there; with no place, those of the user.
    servers: Callable[[Site, Place | None, Configs], Iterable[Server]]
    # A project with none of these files or folders has just the user's servers. None if any project may differ.
    project_files: tuple[str, ...] | None
    exit: Exit = Exit.ALWAYS
    # Programs that the CLI keeps as its children, and that are no servers.
    helpers: tuple[str, ...] = ()


def mcp_of(vendor: str) -> Mcp:
    found: Mcp = import_module(f"garrison.vendors.{vendor}.connectors").MCP
    return found


def text(value: Scalar) -> str:
    """People write a port or a switch without quotes."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def texts(values: Mapping[str, Scalar]) -> dict[str, str]:
    return {name: text(value) for name, value in values.items()}


def is_same(one: Path, other: Path) -> bool:
    """For a session that starts in the home folder, where a project's file would be the user's own."""
    return os.path.realpath(one) == os.path.realpath(other)


def spelled(name: str) -> str:
    """A server's name, less what vendors change of it to make a tool's name."""
    return re.sub(r"[^A-Za-z0-9]", "_", name).strip("_")
