"""HANDOFF.md: what one session leaves for the next, and what has changed since.

The file belongs to its readers, who may edit it or write it from scratch. A comment in it holds the snapshot, and a
digest of each section as it was written here. A rewrite replaces a section only while it matches its digest; any other
is kept under an "Earlier" heading.
"""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.markdown import MAX_BYTES, Document, read_document
from garrison.base.plumbing import git
from garrison.base.saving import locked, replace_file, writing
from garrison.base.text import encodable, printable
from garrison.handoff.model import Receipt
from garrison.handoff.receipts import latest, outcome
from garrison.handoff.records import Site, now
from garrison.handoff.snapshot import changed_paths, tree_id
from garrison.handoff.wording import counted, gist, one_line
from garrison.world.relay import HANDOFF_FILE

MAX_CHARACTERS = 20_000

_FACTS = "Recorded by Garrison"
_STAMP = re.compile(r"\s*<!-- garrison (\{.*\}) -->\s*")
_UNSAID = "_Not stated._"
_LISTED_FILES = 40
_LISTED_COMMITS = 20
_RECENT_RECEIPTS = 50

_ObjectId = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]
Baseline = Literal["snapshot", "handoff_commit", "base_commit"]


class Written(msgspec.Struct, frozen=True, kw_only=True):
    """What `write_handoff` recorded."""

    path: str
    at: datetime
    tree: str
    # None before the first commit.
    commit: str | None
    # The files that differ from that commit.
    changed: tuple[str, ...]
    receipts: tuple[Receipt, ...]
    # The headings under which text written by hand was kept, and those that the agent has yet to fill in.
    kept: tuple[str, ...]
    unstated: tuple[str, ...]


class Resumed(msgspec.Struct, frozen=True, kw_only=True):
    """HANDOFF.md, and how the worktree differs from the one that it describes."""

    path: str
    text: str
    # Both None for a file that Garrison never wrote to.
    written_at: datetime | None
    written_tree: str | None
    tree: str
    # What `changed` and `commits` start from. All three are None if this clone has nothing to compare with.
    compared_with: Baseline | None
    changed: tuple[str, ...] | None
    commits: tuple[str, ...] | None
    # The latest run of each command on the files as they are now.
    receipts: tuple[Receipt, ...]


class _Stamp(msgspec.Struct, frozen=True):
    at: Annotated[datetime, msgspec.Meta(tz=True)]
    tree: _ObjectId
    commit: _ObjectId | None
    sections: tuple[str, ...]


def write_handoff(
    folder: Path | str, *, goal: str | None = None, decisions: Sequence[str] = (), next_steps: Sequence[str] = ()
) -> Written:
    """Draft or update HANDOFF.md at the root of the worktree. A part that is not given stays as it is."""
    if (size := sum(map(len, [goal or "", *decisions, *next_steps]))) > MAX_CHARACTERS:
        raise UserError(
            f"The handoff has {size:,} characters; the limit is {MAX_CHARACTERS:,}. Nothing was written.",
            hint="Put the detail in a file or an artifact, and name it in the handoff.",
        )
    parts = {
        "Goal": _plain([goal or ""]),
        "Decisions": [f"- {line}" for line in _plain(decisions)],
        "Next steps": [f"{number}. {line}" for number, line in enumerate(_plain(next_steps), 1)],
    }
    site = Site(Path(folder))
    path = site.root / HANDOFF_FILE
    with writing(), locked(site.common_dir / "garrison-handoff.lock"):
        draft = _Draft(read_document(path, site.root) if os.path.lexists(path) else Document(b""))
        for title, lines in parts.items():
            if lines or draft.is_new:
                draft.put(title, lines or [_UNSAID])
        at, tree, commit = now().astimezone().replace(microsecond=0), tree_id(site.root), _commit(site, "HEAD")
        nothing = git(site.root, "hash-object", "-t", "tree", "--stdin").decode().strip()
        changed, receipts = _changed(site, commit or nothing, tree) or (), _receipts(site, tree)
        draft.put(_FACTS, list(_facts(site, at, tree, commit, changed, receipts)))
        data = draft.stamped(at, tree, commit)
        if len(data) > MAX_BYTES:
            raise UserError(f"{path} would pass the limit of 1 MiB. Nothing was written.", hint="Shorten it.")
        replace_file(path, data)
    return Written(
        path=encodable(str(path)),
        at=at,
        tree=tree,
        commit=commit,
        changed=changed,
        receipts=receipts,
        kept=tuple(draft.kept),
        unstated=draft.unstated(),
    )


def resume_handoff(folder: Path | str) -> Resumed:
    """Read HANDOFF.md, whoever wrote it, and find what has changed since. The file itself never counts as a change."""
    site = Site(Path(folder))
    path = site.root / HANDOFF_FILE
    if not os.path.lexists(path):
        raise UserError(f"There is no {path}.", hint="`garrison handoff write` drafts one.")
    document = read_document(path, site.root)
    line, stamp = _find_stamp(document)
    tree = tree_id(site.root)
    compared_with = changed = commits = None
    for baseline, old, commit in _baselines(site, stamp):
        if (changed := _changed(site, old, tree)) is not None:
            compared_with, commits = baseline, _commits_since(site, commit)
            break
    return Resumed(
        path=encodable(str(path)),
        text=(document if line is None else document.spliced(line, line + 1, [])).text().strip(),
        written_at=stamp.at if stamp else None,
        written_tree=stamp.tree if stamp else None,
        tree=tree,
        compared_with=compared_with,
        changed=changed,
        commits=commits,
        receipts=_receipts(site, tree),
    )


def written_text(written: Written) -> str:
    facts = f"{counted(len(written.changed), 'uncommitted file')} and {counted(len(written.receipts), 'receipt')}"
    lines = [f"Wrote {written.path}, with {facts}."]
    lines += [f'What was written by hand is kept under "{title}".' for title in written.kept]
    if written.unstated:
        lines.append(
            f"Not stated yet: {', '.join(written.unstated)}. Edit the file, or see `garrison handoff write -h`."
        )
    return "\n".join(lines)


def resumed_text(resumed: Resumed) -> str:
    lines = [resumed.text, "", "## Since it was written", ""]
    if resumed.compared_with != "snapshot":
        why = "This clone does not have the recorded tree" if resumed.written_tree else "The file records no tree"
        instead = {
            "handoff_commit": f"this compares with the commit that last changed {HANDOFF_FILE}",
            "base_commit": "this compares with the recorded commit, and files uncommitted then may show as changed",
            None: "what has changed is unknown. See `git status` and `git log`",
        }
        lines.append(f"{why}, so {instead[resumed.compared_with]}.")
    if resumed.changed is not None:
        lines += _listed("Changed files", [f"`{path}`" for path in resumed.changed], _LISTED_FILES)
    if resumed.commits:
        lines += _listed("New commits", resumed.commits, _LISTED_COMMITS)
    lines += _receipt_lines("Receipts for the files as they are now", resumed.receipts)
    return "\n".join(lines)


class _Draft:
    """The file while its sections are being replaced."""

    def __init__(self, document: Document) -> None:
        line, stamp = _find_stamp(document)
        self.is_new = not document.text().strip()
        self.kept: list[str] = []
        self._document = Document(b"# Handoff\n") if self.is_new else document
        self._ours = set(stamp.sections if stamp else ())
        if line is None:
            self._document = self._document.extended(["<!-- garrison {} -->"])

    def put(self, title: str, body: Sequence[str]) -> None:
        found = [(level, start, end) for name, level, start, end in self._sections() if gist(name) == gist(title)]
        if found:
            level, start, end = found[0]
        else:
            facts = (start for name, _, start, _ in self._sections() if name == _FACTS)
            level, start = 2, next(facts, self._stamp_line())
            end = start
        lines = [f"{'#' * level} {title}", "", *body, ""]
        old = self._document.lines[start + 1 : end]
        if _words(old) not in ("", _words(body)) and _digest(old) not in self._ours:
            self.kept.append(f"Earlier: {title}")
            lines, end = [*lines, f"{'#' * level} {self.kept[-1]}"], start + 1
        self._document = self._document.spliced(start, end, lines)
        self._ours.add(_digest(body))

    def stamped(self, at: datetime, tree: str, commit: str | None) -> bytes:
        present = {_digest(self._document.lines[start + 1 : end]) for _, _, start, end in self._sections()}
        stamp = msgspec.json.encode(_Stamp(at, tree, commit, tuple(sorted(present & self._ours)))).decode()
        line = self._stamp_line()
        return self._document.spliced(line, line + 1, [f"<!-- garrison {stamp} -->"]).encoded()

    def unstated(self) -> tuple[str, ...]:
        lines = self._document.lines
        return tuple(name for name, _, start, end in self._sections() if _words(lines[start + 1 : end]) == _UNSAID)

    def _sections(self) -> Iterator[tuple[str, int, int, int]]:
        """Each ends at the next heading of any level, or at the stamp."""
        sections = self._document.sections
        stamp, ends = self._stamp_line(), [*(section.start for section in sections), len(self._document.lines)][1:]
        for (title, level, start, _), end in zip(sections, ends, strict=True):
            yield title, level, start, stamp if start < stamp < end else end

    def _stamp_line(self) -> int:
        return _find_stamp(self._document)[0] or 0


def _find_stamp(document: Document) -> tuple[int | None, _Stamp | None]:
    """Its line and what it says. A damaged one says nothing."""
    for line, text in reversed(list(enumerate(document.lines))):
        if match := _STAMP.fullmatch(text):
            try:
                return line, msgspec.json.decode(encodable(match[1]), type=_Stamp)
            except (msgspec.DecodeError, RecursionError):
                return line, None
    return None, None


def _words(lines: Sequence[str]) -> str:
    return encodable(one_line(" ".join(lines)))


def _digest(lines: Sequence[str]) -> str:
    """The same after an editor has changed line ends or wrapping."""
    return hashlib.sha256(_words(lines).encode()).hexdigest()[:8]


def _plain(texts: Sequence[str]) -> list[str]:
    """One line each, which can open no heading, fence or comment."""
    return [re.sub(r"^(?=[#<]|```|~~~)", r"\\", printable(line)) for text in texts if (line := one_line(text))]


def _facts(
    site: Site, at: datetime, tree: str, commit: str | None, changed: Sequence[str], receipts: Sequence[Receipt]
) -> Iterator[str]:
    branch = git(site.root, "branch", "--show-current").decode(errors="replace").strip()
    yield f"- Written: {at.isoformat()}"
    yield f"- Commit: {commit[:12] if commit else 'none yet'}" + (f", on `{printable(branch)}`" if branch else "")
    yield f"- Tree: {tree}"
    yield from _listed("Uncommitted files", [f"`{path}`" for path in changed], _LISTED_FILES)
    yield from _receipt_lines("Receipts for this tree", receipts)


def _receipt_lines(label: str, receipts: Sequence[Receipt]) -> list[str]:
    return _listed(label, [f"{receipt.id}: {outcome(receipt)}" for receipt in receipts], _RECENT_RECEIPTS)


def _listed(label: str, items: Sequence[str], limit: int) -> list[str]:
    more = [f"and {len(items) - limit:,} more"] if len(items) > limit else []
    return [f"- {label}:{'' if items else ' none'}", *(f"  - {printable(item)}" for item in [*items[:limit], *more])]


def _changed(site: Site, old: str, tree: str) -> tuple[str, ...] | None:
    own = (HANDOFF_FILE, os.path.relpath(real(site.root / HANDOFF_FILE), site.root))
    paths = changed_paths(site.root, old, tree)
    return None if paths is None else tuple(path for path in paths if path not in own)


def _receipts(site: Site, tree: str) -> tuple[Receipt, ...]:
    """The latest run of each command on this tree, or on one that differs from it in HANDOFF.md alone."""
    with site.records() as records:
        runs = [*records.receipts.newest(limit=_RECENT_RECEIPTS), *records.receipts.newest(tree)]
    alike = {other for other in {run.tree for run in runs} if _changed(site, other, tree) == ()}
    return latest(run for run in runs if run.tree in alike)


def _baselines(site: Site, stamp: _Stamp | None) -> Iterator[tuple[Baseline, str, str | None]]:
    """What to compare with, best first, each with the commit to list history from. Snapshots are never pushed."""
    if stamp:
        yield "snapshot", stamp.tree, stamp.commit
    last = git(site.root, "rev-list", "-1", "HEAD", "--", HANDOFF_FILE, ok=(0, 128)).decode().strip()
    # The commit says when this text was written only if it holds this text.
    if last and not git(site.root, "status", "--porcelain", "--ignored", "--", HANDOFF_FILE):
        yield "handoff_commit", last, last
    if stamp and stamp.commit:
        yield "base_commit", stamp.commit, stamp.commit


def _commit(site: Site, name: str) -> str | None:
    return git(site.root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}", ok=(0, 1)).decode().strip() or None


def _commits_since(site: Site, commit: str | None) -> tuple[str, ...] | None:
    if commit and not _commit(site, commit):
        return None
    if not _commit(site, "HEAD"):
        return ()
    log = git(site.root, "log", "--no-show-signature", "--format=%h %s", f"{commit}..HEAD" if commit else "HEAD", "--")
    return tuple(line.decode(errors="replace") for line in log.splitlines())
