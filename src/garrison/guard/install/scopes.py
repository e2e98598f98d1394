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
from garrison.guard.install import receipts
from garrison.guard.install.changes import Draft
from garrison.guard.install.documents import Editor
from garrison.guard.install.launcher import launcher_text
from garrison.guard.install.receipts import Added, located, portable
from garrison.guard.install.skills import skill_files
from garrison.guard.install.syncing import why_it_travels
from garrison.vendors.setting import FOLDER, LAUNCHER, Document, Entry, File, Part, Setup, Target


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
            vendor, home, environ, self.setup.folder(home, environ), project, _label(project, home), self._theirs
        )
        self._receipt_file = self.target.own / f"{self.target.label}.json"
        self.receipt = receipts.decode(draft.read(self._receipt_file))
        self.launcher = File(Part.HOOKS, self.target.folder / LAUNCHER, launcher_text(home, environ), executable=True)
        self.notes: list[str] = []
        self._editors: dict[Document, tuple[bytes | None, Editor]] = {}

    def needs(self) -> list[Entry | File]:
        return [*self.setup.needs(self.target), *skill_files(self.setup, self.target)]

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
        risk = self.why_opt_in(needs, Part.DISTILL)
        danger = (
            f"on a machine with that file but not {portable(self.target.own, self._home)}, every command would fail"
        )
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
        self._write(self._receipt_file, receipt.encoded(), ours=True)

    def uninstall(self) -> list[Path]:
        """Returns the folders to remove if they are then empty."""
        needs = self.needs()
        files = [need for need in needs if isinstance(need, File)]
        entries = [need for need in needs if isinstance(need, Entry) and self._may_hold(need)]
        entries += [old.entry(self._home) for old in self.receipt.entries]
        for file in files:
            if file.stays and portable(file.path, self._home) in self.receipt.files and self.content(file):
                name = portable(file.path, self._home)
                self.notes.append(f"{name} stays for running sessions, and now only passes commands through.")
        shared = [file for file in files if file.path.is_relative_to(self.target.own) and not file.stays]
        outside = [file for file in files if not file.path.is_relative_to(self.target.own)]
        self._remove(entries, outside + self._others(files))
        self._draft.write(self._receipt_file, None, ours=True)
        if not any(self._draft.read(path) for path in self.target.own.glob("*.json")):
            for file in (self.launcher, *shared):
                self._draft.write(file.path, None, ours=True)
        return [self.target.own, *(located(folder, self._home) for folder in self.receipt.folders)]

    def _may_hold(self, entry: Entry) -> bool:
        """A file that is none of our business is not parsed, and so cannot be refused."""
        data = (self._draft.read(entry.document.path) or b"").replace(b"\0", b"")
        return f"{FOLDER}/".encode() in data

    def _theirs(self, document: Document, keys: tuple[str, ...]) -> Any:
        if self.target.project and not document.path.is_relative_to(self.target.project):
            return Scope(self.target.vendor, self._home, self.target.environ, None, self._draft)._theirs(document, keys)
        return self.editor(document).theirs(keys, f"/{FOLDER}/")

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
        if not (data or b"").strip():
            self.receipt.blank[name] = None if data is None else data.decode()
        with self._editing(entry.document) as editor:
            if not editor.put(entry):
                self.notes.append(f"{name} has its own {'.'.join(entry.keys[-2:])}, which was left as it is.")

    def _remove(self, entries: Collection[Entry], files: Collection[File]) -> None:
        for entry in reversed(list(entries)):
            if self._may_hold(entry):
                with self._editing(entry.document) as editor:
                    editor.take(entry)
                if (name := portable(entry.document.path, self._home)) in self.receipt.blank and editor.is_bare():
                    blank = self.receipt.blank.pop(name)
                    self._draft.write(entry.document.path, None if blank is None else blank.encode())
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
    """The launcher knows the name of the user's receipt."""
    return f"project-{_digest(os.fsencode(portable(project, real(home))))[:12]}" if project else "user"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
