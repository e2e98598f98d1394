"""What each commit changed, from one `git log --raw`.

Only first parents are walked, and a merge is compared with its first parent. Replaying the changes in order then gives
each commit's tree exactly, whatever happened on the branches.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import IO, NamedTuple

from garrison.diet.history.clone import Clone

# Each of these, as the user may have set it, would change what is printed or run a program.
_SETTINGS = ("log.follow=false", "log.showSignature=false", "log.diffMerges=separate", "log.mailmap=false")
_OVERRIDES = ("--root", "--no-color", "--encoding=UTF-8", "--ignore-submodules=none", "-l1000", f"-O{os.devnull}")
_FORMAT = ("--first-parent", "-m", "--raw", "--no-abbrev", "-z", "--format=%H %cI")
_REGULAR_MODE = "100"
_OTHER_MODES = {"120000": "a symbolic link", "160000": "a submodule"}
_CHUNK_BYTES = 1 << 16
_EPOCH = datetime.fromtimestamp(0, UTC)


class Change(NamedTuple):
    path: str
    # The content before and after; None where there is no regular file.
    old_blob: str | None
    blob: str | None
    renamed_from: str | None = None
    # What is there instead of a regular file, if anything.
    other: str | None = None


class Commit(NamedTuple):
    sha: str
    time: datetime
    changes: list[Change]


def log_arguments(clone: Clone) -> list[str]:
    # Telling that a file was renamed and edited at once takes both its versions, which a partial clone may lack.
    renames = "--no-renames" if clone.partial else "--find-renames"
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    return [*settings, "log", *_FORMAT, *_OVERRIDES, renames, "--stdin"]


def read_log(clone: Clone, pathspecs: Sequence[str]) -> list[Commit]:
    """The commits up to HEAD that changed those paths, oldest first."""
    if clone.head is None:
        return []
    with clone.stream(*log_arguments(clone), "--", *pathspecs, lines=[clone.head]) as output:
        return _parse(output)[::-1]


def read_commits(clone: Clone, shas: Collection[str]) -> list[Commit]:
    """Those commits, with all that they changed."""
    if not shas:
        return []
    with clone.stream(*log_arguments(clone), "--no-walk", lines=shas) as output:
        return _parse(output)


def _parse(output: IO[bytes]) -> list[Commit]:
    commits: list[Commit] = []
    fields = _fields(output)
    # If git dies in the middle of an entry, its exit code tells.
    for field in fields:
        entry = field.lstrip("\n")
        if not entry.startswith(":"):
            sha, _, time = entry.partition(" ")
            commits.append(Commit(sha, _time(time), []))
        elif path := next(fields, ""):
            commits[-1].changes.extend(_changes(entry, path, fields))
    for commit in commits:
        if len(commit.changes) > 1:
            _pair_moves(commit.changes)
    return commits


def _fields(output: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := output.read(_CHUNK_BYTES):
        whole, end, rest = (rest + chunk).rpartition(b"\0")
        if end:
            yield from os.fsdecode(whole).split("\0")


def _changes(entry: str, path: str, fields: Iterator[str]) -> Iterator[Change]:
    """A rename becomes two changes, since either name may be one that is not wanted."""
    old_mode, mode, old_id, new_id, status = entry[1:].split(" ")
    old_blob = old_id if old_mode.startswith(_REGULAR_MODE) else None
    blob = new_id if mode.startswith(_REGULAR_MODE) else None
    if status.startswith("R"):
        yield Change(path, old_blob, None)
        yield Change(next(fields, ""), None, blob, path, _OTHER_MODES.get(mode))
    # With the same blob, only the permissions changed.
    elif blob is None or blob != old_blob:
        yield Change(path, old_blob, blob, None, _OTHER_MODES.get(mode))


def _pair_moves(changes: list[Change]) -> None:
    """Find the unedited moves that git did not: in a partial clone, and where a symlink was left in the old place."""
    paired = {change.renamed_from for change in changes}
    left: dict[str, list[str]] = {}
    for change in changes:
        if change.old_blob and not change.blob and change.path not in paired:
            left.setdefault(change.old_blob, []).append(change.path)
    for at, change in enumerate(changes):
        if change.blob and not change.old_blob and not change.renamed_from and left.get(change.blob):
            changes[at] = change._replace(renamed_from=left[change.blob].pop(0))


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        # Imports from other systems have left commits with no date, or with an offset of days.
        return _EPOCH
