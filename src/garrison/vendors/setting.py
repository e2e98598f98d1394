"""What a vendor needs in order to be guarded, as data. Each vendor's `setup.py` says it in these words."""

import json
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

# Garrison's folder in the vendor's own, and the launcher in that.
FOLDER = "garrison"
LAUNCHER = f"{FOLDER}/run"
SERVER = "garrison"
# The label of the user's scope. While `user.json` is in our folder, the guards are installed for every project.
USER = "user"
# Only a backstop: a hook gives up by itself long before.
HOOK_TIMEOUT_S = 10

_LOADER = """\
// Written by `garrison install`. Where Garrison is missing, or is already loaded for every project, it does nothing.
import {{ existsSync }} from "node:fs";
import {{ homedir }} from "node:os";
import {{ pathToFileURL }} from "node:url";

async function load() {{
  try {{
    const folder = {folder};{stand_down}
    return await import(pathToFileURL(`${{folder}}/{plugin}`).href);
  }} catch {{}}
}}

{export}
"""

Keys = tuple[str | int, ...]


class Part(StrEnum):
    HOOKS = "hooks"
    DISTILL = "distill"
    HANDOFF = "handoff"
    QUOTA = "quota"


class Syntax(StrEnum):
    JSON = "json"
    JSON_WITH_COMMENTS = "json-with-comments"
    JSONC = "jsonc"
    TOML = "toml"
    YAML = "yaml"


class Document(NamedTuple):
    """A settings file of the user's."""

    path: Path
    syntax: Syntax


class Entry(NamedTuple):
    """A value in a document. The one there is ours if a string in it holds `mark`."""

    part: Part
    document: Document
    keys: tuple[str, ...]
    value: Any
    mark: str = LAUNCHER
    # The keys lead to a list, and the value goes at its end.
    listed: bool = False
    # Left in its place when it is removed from before other items, for a vendor that knows items by their position.
    vacancy: Any = None
    # A value of the user's gives way, and comes back on uninstalling. Otherwise it is ours that gives way.
    displaces: bool = False
    # The vendor breaks on a machine that has this entry without our files.
    fragile: bool = False
    # The keys to an item's name. Ours gives way to an item of the user's that has the same.
    name: Keys = ()
    # The user's value as it now stands inside ours. This comes back, rather than the one that was displaced.
    wraps: str | None = None
    # The other keys that its table must have. A table that held no value of the user's comes and goes as a whole.
    table: Mapping[str, Any] = {}


class File(NamedTuple):
    """A file that is ours alone."""

    part: Part
    path: Path
    text: str
    executable: bool = False
    # Running sessions go on using it, so uninstalling leaves it. It must do no harm without the launcher.
    stays: bool = False


class Target(NamedTuple):
    """One vendor at one scope. Our folder is the user's at either scope, so a repository never holds our programs."""

    vendor: str
    home: Path
    environ: Mapping[str, str]
    # The vendor's settings folder.
    folder: Path
    project: Path | None
    # Tells the files of this scope from those of others: `user`, or `project-` and a hash.
    label: str
    # The value at these keys, or None.
    read: Callable[[Document, Keys], Any]

    @property
    def own(self) -> Path:
        return self.folder / FOLDER

    def settings(self, in_project: str) -> Path:
        """The folder with the settings of this scope."""
        return self.project / in_project if self.project else self.folder

    def launcher(self) -> str:
        """As a word for a shell, which is the same on every machine unless the folder is outside the home."""
        path = self.folder / LAUNCHER
        if not path.is_relative_to(self.home):
            return shlex.quote(str(path))
        below = str(path.relative_to(self.home))
        return f'"$HOME/{below}"' if shlex.quote(below) == below else f'"$HOME"/{shlex.quote(below)}'

    def own_in_javascript(self) -> str:
        """The same for our folder, as an expression. It needs `homedir`."""
        if self.own.is_relative_to(self.home):
            return f"homedir() + {json.dumps(f'/{self.own.relative_to(self.home)}')}"
        return json.dumps(str(self.own))

    def hook_command(self, *, merged: bool = True) -> str:
        """Whatever is missing, it says nothing, exits with 0, and reads the payload so that no pipe breaks.

        A vendor that has not `merged` equal hooks of two scopes would run both, so the project's then stands down.
        """
        flag = " --project" if self.project and not merged else ""
        return f"{self.launcher()}{flag} hook {self.vendor} 2>/dev/null || cat >/dev/null 2>&1 || true"

    def server_command(self) -> list[str]:
        return ["/bin/sh", "-c", f"exec {self.launcher()} mcp"]


class Rival(NamedTuple):
    """Someone else's hook, plugin or prefix. Its command line is not kept, since that may hold a secret."""

    path: Path
    event: str
    program: str


class Setup(NamedTuple):
    title: str
    program: str
    # From the user's home and environment.
    folder: Callable[[Path, Mapping[str, str]], Path]
    needs: Callable[[Target], Iterable[Entry | File]]
    skills: Callable[[Target], Path]
    # What is left for the user to do once something has been installed.
    advice: Callable[[Target], Sequence[str]]
    rivals: Callable[[Target], Iterable[Rival]]
    # The documents that may hold the setting for its shim (see `shell.py`). The first wins, and is the one written.
    shim_settings: Callable[[Target], Sequence[Document]] = lambda target: ()
    # Whether the user has trusted our hooks; None for a vendor that does not ask.
    trusted: Callable[[Target], bool | None] = lambda target: None
    # Whether the setting for its shim may start with `~/`, and so be the same on every machine.
    expands_tilde: bool = False
    # The project's own settings that take the place of the one through which the quota is recorded.
    hides_quota: Callable[[Target], Iterable[tuple[Document, Keys]]] = lambda target: ()


def program_of(command: object) -> str:
    """The name of the first word that sets no variable."""
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        words = []
    return next((word.rpartition("/")[2] for word in words if "=" not in word), "?")


def grouped_rivals(target: Target, documents: Iterable[Document], events: Iterable[str]) -> Iterable[Rival]:
    """In the layout that several vendors share: for each event a list of groups, each with a list of hooks."""
    for document in documents:
        for event in events:
            for group in tables(target.read(document, ("hooks", event))):
                for hook in tables(group.get("hooks")):
                    if LAUNCHER not in str(hook.get("command")):
                        yield Rival(document.path, event, program_of(hook.get("command") or hook.get("type")))


def loader_text(target: Target, plugin: str, export: str) -> str:
    """A plugin that hands over to the real one in our folder. It is safe to commit, and to sync."""
    stand_down = f"\n    if (existsSync(`${{folder}}/{USER}.json`)) return;" if target.project else ""
    return _LOADER.format(folder=target.own_in_javascript(), plugin=plugin, export=export, stand_down=stand_down)


def plugin_text(vendor: str, name: str) -> str:
    return files(f"garrison.vendors.{vendor}").joinpath(name).read_text(encoding="utf-8")


def tables(items: object) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
