"""A copy of someone's instructions, in which a real CLI can start without running anything of theirs.

Each file goes to its own absolute path below a scratch root, so that imports, parent folders and the home lie as they
did. Only inert text is copied. Hooks, servers, plugins, keys and providers all live in files that are left behind.
"""

import json
import os
import re
from pathlib import Path

from garrison.base.git import real
from garrison.rehearsal.headless import Layout, Rehearsal
from garrison.vendors.instructing import Survey, instructions_of
from garrison.vendors.reading.configs import merged
from garrison.vendors.script import Json, write_settings

_ROOT = "root"
_PROSE = (".md", ".markdown", ".mdc", ".txt", ".rst")
# Other fields of a skill or an agent can name hooks, servers, a URL or a model. After `---js` comes a program.
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?---[^\n]*\n(.*?)(?:^---|\Z)", re.DOTALL | re.MULTILINE)
_INERT_FIELD = re.compile(
    rb"^(?:name|description|when_to_use|paths|mode|disable-model-invocation|keep-coding-instructions):"
    rb".*\n(?:(?:[ \t].*|- .*|\r?)\n)*",
    re.MULTILINE,
)


def layout_of(survey: Survey) -> Layout:
    return Layout(_below_root(real(survey.home)), _below_root(survey.place.folder))


class Replica:
    def __init__(self, stage: Rehearsal, survey: Survey) -> None:
        self.root, self._survey = stage.folder / _ROOT, survey
        # The run has none of the user's variables, so it looks for the vendor's folder in the usual place.
        self._moved = {survey.own: survey.setup.folder(stage.home, {}), survey.home: stage.home}
        self._settings = instructions_of(survey.vendor).inescapable

    def of(self, path: Path) -> Path:
        path = Path(os.path.normpath(path))
        for original, copy in self._moved.items():
            if path.is_relative_to(original):
                return copy / path.relative_to(original)
        return self.root.parent / _below_root(path)

    def restored(self, text: str) -> str:
        """With the user's paths in place of the copies'."""
        for original, copy in self._moved.items():
            text = text.replace(str(copy), str(original))
        return text.replace(str(self.root), "")

    def copy(self, path: Path, *, keep_link: bool) -> bool:
        """False for a file that could be more than text to the CLI, and is left behind."""
        original = real(path) if keep_link else path
        if not (self._is_inert(path) and self._is_inert(original)):
            return False
        data, copy, link = path.read_bytes(), self.of(original), self.of(path)
        if not self._is_plain(path) or not self._is_plain(original):
            data = _defused(data)
        if not os.path.lexists(copy):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(data)
        if not os.path.lexists(link):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(copy)
        return True

    def write(self, path: Path, text: str) -> None:
        write_settings(self.of(path), text)

    def merge(self, path: Path, settings: Json) -> None:
        self.write(path, json.dumps(merged(json.loads(self._read(path) or "{}"), settings)))

    def prepend(self, path: Path, settings: Json) -> None:
        # JSON's strings, numbers and lists are TOML too.
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items())
        self.write(path, "".join(lines) + self._read(path))

    def _read(self, path: Path) -> str:
        return self.of(path).read_text(encoding="utf-8") if self.of(path).exists() else ""

    def _is_inert(self, path: Path) -> bool:
        """An import can name any file: `package.json`, but also the settings that hold the hooks."""
        return path.suffix.lower() in _PROSE or (self._is_plain(path) and path.name not in self._settings)

    def _is_plain(self, path: Path) -> bool:
        """Every CLI keeps what it obeys in a hidden file or folder, apart from the settings that it names."""
        copy, project = self.of(path), self.of(self._survey.place.worktree)
        below = copy.relative_to(project if copy.is_relative_to(project) else self.root)
        is_vendors = copy.is_relative_to(self._moved[self._survey.own])
        return not is_vendors and not any(part.startswith(".") for part in below.parts)


def _below_root(path: Path) -> Path:
    return Path(_ROOT, *path.parts[1:])


def _defused(data: bytes) -> bytes:
    front = _FRONT_MATTER.match(data)
    return b"---\n" + b"".join(_INERT_FIELD.findall(front[1])) + b"---" + data[front.end() :] if front else data
