"""One vendor at one scope: what it needs, what it has, and the changes from one to the other."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from garrison.base.git import real
from garrison.base.lazy import load
from garrison.guard.distilling.shims import shim_text
from garrison.guard.install import receipts
from garrison.guard.install.changes import Draft
from garrison.guard.install.documents import MISSING, Editor
from garrison.guard.install.launcher import launcher_text
from garrison.guard.install.receipts import Added, located, portable
from garrison.guard.install.skills import ON_DEMAND, skill
from garrison.guard.install.syncing import why_it_travels
from garrison.vendors.setting import FOLDER, LAUNCHER, SERVER, USER, Document, Entry, File, Keys, Part, Setup, Target
from garrison.vendors.shelling import Shim, shell_of


def setup_of(vendor: str) -> Setup:
    setup: Setup = load(f"garrison.vendors.{vendor}.setup").SETUP
    return setup


def is_found(vendor: str, home: Path, environ: Mapping[str, str]) -> bool:
    setup = setup_of(vendor)
    return setup.folder(home, environ).is_dir() or bool(shutil.which(setup.program, path=environ.get("PATH", "")))


class Scope:
    def __init__(self, vendor: str, home: Path, environ: Mapping[str, str], project: Path | None, draft: Draft) -> None:
        self.setup, self._draft, self._home = setup_of(vendor), draft, home
        self.target = Target(
            vendor, home, environ, self.setup.folder(home, environ), project, _label(project, home), self._read
        )
        self._receipt_file = self.target.own / f"{self.target.label}.json"
        self.receipt = receipts.decode(draft.read(self._receipt_file))
        self.launcher = File(Part.HOOKS, self.target.folder / LAUNCHER, launcher_text(home, environ), executable=True)
        self.notes: list[str] = []
        self._editors: dict[Document, tuple[bytes | None, Editor]] = {}

    def needs(self, *, anywhere: bool = False) -> list[Entry | File]:
        """With `anywhere`, also what it would need in another environment than this."""
        shell, skills = shell_of(self.target.vendor), self.setup.skills(self.target)
        needs = [*self.setup.needs(self.target), *(skill(skills, name) for name in ON_DEMAND)]
        taught = shell.obstacle(self.target.environ) or not (shell.shim or shell.by_hook)
        if taught or anywhere:
            needs.append(skill(skills, "garrison-exec")._replace(part=Part.DISTILL))
        if shell.shim and (anywhere or not taught):
            needs += self._shim(shell.shim, None if anywhere else self.previous(shell.shim))
        return needs

    def previous(self, shim: Shim) -> str | None:
        """The program or file that the vendor would use for each command, were it not for our shim."""
        if (inherited := self.target.environ.get(shim.setting[-1])) and _mark(shim) not in inherited:
            self.receipt.inherited = inherited
        elif not inherited and _is_gone(self.receipt.inherited or ""):
            self.receipt.inherited = None
        values = (self.displaced(document, shim) for document in self.setup.shim_settings(self.target))
        return next((value for value in values if isinstance(value, str)), self.receipt.inherited) or None

    def displaced(self, document: Document, shim: Shim) -> Any:
        return self._owner(document).editor(document).theirs(shim.setting, _mark(shim))

    def _shim(self, shim: Shim, previous: str | None) -> list[Entry | File]:
        path = self.target.own / (f"{shim.file_name}-{self.target.label}" if self.target.project else shim.file_name)
        text, document = shim_text(self.target.vendor, previous), self.setup.shim_settings(self.target)[0]
        # Where the shim is missing, so is the value that it hides: the user's own, or in a project a colleague's.
        fragile = shim.breaks_if_missing or bool(previous or self.target.project)
        name = portable(path, self._home) if self.setup.expands_tilde else str(path)
        return [
            File(
                Part.DISTILL,
                path,
                text,
                executable=bool(shim.mode & 0o100),
                stays=shim.breaks_if_missing or bool(previous),
            ),
            Entry(Part.DISTILL, document, shim.setting, name, _mark(shim), displaces=True, fragile=fragile),
            *(Entry(Part.DISTILL, document, (*shim.setting[:-1], key), value, value) for key, value in shim.companions),
        ]

    def projects(self) -> list[Path]:
        """Those in which this vendor has been set up."""
        found = (receipts.decode(self._draft.read(path)) for path in sorted(self.target.own.glob("project-*.json")))
        return [located(receipt.project, self._home) for receipt in found if receipt.project]

    def editor(self, document: Document) -> Editor:
        data = self._draft.read(document.path)
        if document not in self._editors or self._editors[document][0] != data:
            before = self.receipt.before.setdefault(portable(document.path, self._home), {})
            self._editors[document] = data, Editor(document, data or b"", before)
        return self._editors[document][1]

    def content(self, file: File) -> bytes | None:
        return self._draft.read(file.path)

    def is_theirs(self, file: File) -> bool:
        """The user made it, or has edited it since. Nothing in our own folder is."""
        data = self.content(file)
        if data in (None, os.fsencode(file.text)) or file.path.is_relative_to(self.target.own):
            return False
        return _digest(data or b"") != self.receipt.files.get(portable(file.path, self._home))

    def parts(self, needs: Collection[Entry | File]) -> set[Part]:
        """Those that are installed. The settings may have come from another machine, without a receipt."""
        entries = (need for need in needs if isinstance(need, Entry) and self._may_hold(need))
        return {*self.receipt.parts, *(entry.part for entry in entries if self.editor(entry.document).find(entry))}

    def why_opt_in(self, needs: Collection[Entry | File], part: Part) -> str | None:
        for need in needs:
            fragile = isinstance(need, Entry) and need.fragile and need.part is part and need.document.path
            if fragile and (reason := why_it_travels(fragile, self._home, self.target.project)):
                return f"{portable(fragile, self._home)} {reason}"
        return None

    def install(self, extras: Collection[Part]) -> None:
        needs, receipt = self.needs(), self.receipt
        parts = {Part.HOOKS, *extras, *self.parts(needs)}
        if Part.QUOTA in parts and not any(need.part is Part.QUOTA for need in needs):
            parts.remove(Part.QUOTA)
        risk = self.why_opt_in(needs, Part.DISTILL)
        own = portable(self.target.own, self._home)
        danger = f"the agent's commands could break on a machine that has that file without {own}"
        if risk and Part.DISTILL in parts:
            self.notes.append(f"Distilling is on, but {risk}, and {danger}.")
        elif risk:
            self.notes.append(f"Distilling is left out: {risk}, and {danger}. To have it anyway, add --with distill.")
        else:
            parts.add(Part.DISTILL)
        entries = [need for need in needs if isinstance(need, Entry) and need.part in parts]
        files = [need for need in needs if isinstance(need, File) and need.part in parts]
        added = [Added.of(entry, self._home) for entry in entries]
        self._remove([old.entry(self._home) for old in receipt.entries if old not in added], self._others(files))
        for file in (self.launcher, *files):
            self._put_file(file)
        for entry in entries:
            self._put_entry(entry)
        receipt.project = portable(self.target.project, self._home) if self.target.project else None
        receipt.parts, receipt.entries = sorted(parts), added
        receipt.staying = [portable(file.path, self._home) for file in files if file.stays]
        self._write(self._receipt_file, receipt.encoded(), ours=True)

    def uninstall(self) -> list[Path]:
        """Returns the folders to remove if they are then empty."""
        needs, receipt = self.needs(anywhere=True), self.receipt
        entries = [need for need in needs if isinstance(need, Entry)]
        files = [need for need in needs if isinstance(need, File) and not need.path.is_relative_to(self.target.own)]
        # A receipt knows less about an entry than the vendor's setup does.
        known = [Added.of(entry, self._home) for entry in entries]
        former = [old.entry(self._home) for old in receipt.entries if old not in known]
        self._remove(entries + former, files + self._others(files))
        self._draft.write(self._receipt_file, None, ours=True)
        others = [data for path in self.target.own.glob("*.json") if (data := self._draft.read(path))]
        in_use = {name for other in others for name in receipts.decode(other).files}
        own = {*receipt.files, *(portable(need.path, self._home) for need in needs if isinstance(need, File))}
        staying = {portable(need.path, self._home) for need in needs if isinstance(need, File) and need.stays}
        for name in sorted(own - in_use):
            if name in (*staying, *receipt.staying):
                if name in receipt.files:
                    self.notes.append(f"{name} stays, since running sessions use it. Delete it once they have ended.")
            elif located(name, self._home).is_relative_to(self.target.own):
                self._draft.write(located(name, self._home), None, ours=True)
        if not others:
            self._draft.write(self.launcher.path, None, ours=True)
        return [self.target.own, *(located(folder, self._home) for folder in receipt.folders)]

    def _may_hold(self, entry: Entry) -> bool:
        """A file that is none of our business is not parsed, and so cannot be refused."""
        data = (self._draft.read(entry.document.path) or b"").replace(b"\0", b"")
        return FOLDER.encode() in data

    def _read(self, document: Document, keys: Keys) -> Any:
        value = self.editor(document).get(keys)
        return None if value is MISSING else value

    def _owner(self, document: Document) -> "Scope":
        """The scope whose receipt says what we displaced there."""
        if self.target.project and document.path.is_relative_to(self.target.folder):
            return Scope(self.target.vendor, self._home, self.target.environ, None, self._draft)
        return self

    def _others(self, files: Collection[File]) -> list[File]:
        """What an earlier version wrote, and this one does not."""
        paths = {located(path, self._home) for path in self.receipt.files} - {file.path for file in files}
        return [File(Part.HOOKS, path, "") for path in sorted(paths) if not path.is_relative_to(self.target.own)]

    def _put_file(self, file: File) -> None:
        name = portable(file.path, self._home)
        if self.is_theirs(file):
            self.notes.append(f"{name} is yours, and was left as it is.")
        else:
            self._write(file.path, os.fsencode(file.text), ours=True, executable=file.executable)
            if file is not self.launcher:
                self.receipt.files[name] = _digest(os.fsencode(file.text))

    def _put_entry(self, entry: Entry) -> None:
        name, data = portable(entry.document.path, self._home), self._draft.read(entry.document.path)
        with self._editing(entry.document) as editor:
            if editor.is_blank():
                self.receipt.blank[name] = None if data is None else data.hex()
            if not editor.put(entry) and entry.part is Part.HANDOFF:
                self.notes.append(f"{name} has a server called {SERVER} already, which was left as it is.")

    def _remove(self, entries: Collection[Entry], files: Collection[File]) -> None:
        for entry in reversed(list(entries)):
            if self._may_hold(entry):
                with self._editing(entry.document) as editor:
                    editor.take(entry)
                if (name := portable(entry.document.path, self._home)) in self.receipt.blank and editor.is_bare():
                    blank = self.receipt.blank.pop(name)
                    self._draft.write(entry.document.path, None if blank is None else bytes.fromhex(blank))
        for file in files:
            name = portable(file.path, self._home)
            if not self.is_theirs(file):
                self._draft.write(file.path, None, ours=True)
            elif name in self.receipt.files:
                self.notes.append(f"{name} has been edited, and was left as it is.")
            self.receipt.files.pop(name, None)

    @contextmanager
    def _editing(self, document: Document) -> Iterator[Editor]:
        editor = self.editor(document)
        yield editor
        self._write(document.path, editor.saved())
        self._editors[document] = editor.saved(), editor

    def _write(self, path: Path, data: bytes, *, ours: bool = False, executable: bool = False) -> None:
        missing = {portable(folder, self._home) for folder in path.parents if not os.path.lexists(folder)}
        self.receipt.folders = sorted({*self.receipt.folders, *missing})
        self._draft.write(path, data, ours=ours, executable=executable)


def _label(project: Path | None, home: Path) -> str:
    return f"project-{_digest(os.fsencode(portable(project, real(home))))[:12]}" if project else USER


def _is_gone(command: str) -> bool:
    """A program that is named by its full path, perhaps with options, is not there."""
    return os.path.isabs(command) and not any(map(os.path.exists, (command, command.rpartition(" -")[0])))


def _mark(shim: Shim) -> str:
    return f"{FOLDER}/{shim.file_name}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
