"""The folder that is released: where it lies, its files and its settings."""

import os
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ruamel.yaml.nodes import SequenceNode

from garrison.base.config import REPOSITORY_FILE, ReleaseSettings, with_release
from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.paths import config_file
from garrison.base.plumbing import find_repository, git
from garrison.release.documents import read
from garrison.release.formats.trees import yaml_keys, yaml_text

# Where harnez looks, in its order.
VERSION_FILES = ("version.yaml", "version.yml", "spec/version.yaml", "spec/version.yml")


@dataclass(frozen=True)
class Project:
    folder: Path
    root: Path
    git_dir: Path

    @classmethod
    def at(cls, directory: Path) -> "Project":
        repository, folder = find_repository(directory), real(directory)
        if not repository or not folder.is_relative_to(repository.root) or folder.is_relative_to(repository.git_dir):
            raise UserError(
                f"{directory.absolute()} is not in a git worktree.", hint="Run this in one, or give -d DIR."
            )
        return cls(folder, repository.root, repository.git_dir)

    @property
    def scope(self) -> str:
        return self.name_of(self.folder)

    def command(self, options: str) -> str:
        """What to type next, for a message."""
        where = "" if real(Path()) == self.folder else f" -d {shlex.quote(str(self.folder))}"
        return f"`garrison release{where} {options}`"

    def name_of(self, path: Path) -> str:
        """As git has it: from the root of the repository."""
        return path.relative_to(self.root).as_posix()

    def git(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(git(self.root, *arguments, stdin=stdin, ok=ok)).removesuffix("\n")

    def names(self, *arguments: str) -> list[str]:
        """For a command of git's that was given `-z`."""
        return [name for name in self.git(*arguments).split("\0") if name]

    @cached_property
    def repository_files(self) -> frozenset[str]:
        """From the root. What git ignores, such as a generated `_version.py`, is no part of a release."""
        return frozenset(self.names("ls-files", "-z", "--cached", "--others", "--exclude-standard"))

    @cached_property
    def files(self) -> frozenset[str]:
        """The same, in this folder and from it."""
        above = "" if self.scope == "." else f"{self.scope}/"
        return frozenset(name.removeprefix(above) for name in self.repository_files if name.startswith(above))

    def first_of(self, *names: str) -> Path | None:
        return next((self.folder / name for name in names if name in self.files), None)

    def inside(self, name: str, setting: str) -> Path:
        path = real(self.folder / name.replace("\\", "/"))
        if path == self.folder or not path.is_relative_to(self.folder) or ".git" in path.relative_to(self.root).parts:
            raise UserError(f"`{setting}` names {name}, which is not inside {self.folder}.", hint="Name a path in it.")
        return path

    @cached_property
    def settings(self) -> ReleaseSettings:
        shared = with_release(ReleaseSettings(), config_file())
        if self.folder != self.root:
            # These two describe the project at the root. Its commands serve the subprojects too.
            shared = with_release(shared, self.root / REPOSITORY_FILE)._replace(tag_prefix=None, files=None)
        return with_release(self._under_version_file(shared), self.folder / REPOSITORY_FILE)

    def _under_version_file(self, settings: ReleaseSettings) -> ReleaseSettings:
        if (path := self.first_of(*VERSION_FILES)) is None:
            return settings
        document = read(path)
        keys = yaml_keys(document)
        if "tag_prefix" in keys:
            settings = settings._replace(tag_prefix=yaml_text(document, keys["tag_prefix"], "tag_prefix"))
        if "build_cmd" in keys and keys["build_cmd"].value:
            settings = settings._replace(build=yaml_text(document, keys["build_cmd"], "build_cmd"))
        if (files := keys.get("files")) and files.value:
            nodes = files.value if isinstance(files, SequenceNode) else [files]
            settings = settings._replace(files=[yaml_text(document, node, "files") for node in nodes])
        return settings


def literally(*names: str) -> list[str]:
    """The end of a command of git's. A folder may have `*` or `:` in its name."""
    return ["--", *(f":(literal){name}" if name != "." else name for name in names)]
