"""Read the history of the chosen documents."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from garrison.base.errors import UserError
from garrison.diet.history.blobs import Sizes, measure_blobs
from garrison.diet.history.clone import COMPLETE_PARTIAL, Clone, open_clone
from garrison.diet.history.lineage import is_gone, shown, trace
from garrison.diet.history.log import Commit, read_commits, read_log
from garrison.diet.history.model import History, Stats
from garrison.diet.history.selection import PROSE_SUFFIXES, Selection, select
from garrison.diet.history.totals import add_up

_MAX_NAMED = 5


def read_history(folder: Path, paths: Sequence[str] = ()) -> History:
    """Of the files, folders and globs in `paths`, seen from `folder`; with none, of the instruction documents."""
    started = time.perf_counter()
    clone = open_clone(folder)
    selection = select(paths, folder, clone.root)
    commits = _read_changes(clone, selection)
    chosen = {change.path for commit in commits for change in commit.changes if selection.includes(change.path)}
    if clone.head:
        _require_matches(clone, selection, chosen)

    # Newest first is the order in which git packs them, which keeps its cache of delta bases warm.
    versions = [change.blob for commit in reversed(commits) for change in commit.changes if change.blob]
    blobs = dict.fromkeys(versions)
    sizes = measure_blobs(clone, blobs)
    # Another file may since have taken a document's former name.
    names = set(map(shown, chosen))
    documents = [each for each in trace(commits, sizes) if any(snapshot.path in names for snapshot in each.snapshots)]
    totals, months = add_up(documents, (commit.sha for commit in commits))

    notes = [*_gaps(clone, len(blobs) - len(sizes)), *_left_out(commits, chosen, sizes)]
    if clone.head and not chosen:
        notes.append("No commit holds an instruction file, a skill or a document in docs/. Name others as PATH.")
    hits = sum(blob in sizes for blob in versions) - len(sizes)
    latency_ms = round((time.perf_counter() - started) * 1000, 1)
    return History(documents, totals, months, Stats(len(totals), len(sizes), hits, latency_ms), notes)


def _read_changes(clone: Clone, selection: Selection) -> list[Commit]:
    """The changes to the chosen paths, and to the former names of files that the user named one by one.

    Git sees a rename only if the pathspecs cover both names, so a name that comes to light takes another pass.
    """
    named = {name for argument in selection.arguments for name in argument.names}
    former: set[str] = set()
    while True:
        commits = read_log(clone, [*selection.pathspecs, *(f":(top,literal){name}" for name in former)])
        found = {name for name in _former_names(clone, commits, named | former) if not selection.includes(name)}
        if found <= former:
            break
        former |= found
    for commit in commits:
        commit.changes[:] = [each for each in commit.changes if selection.includes(each.path) or each.path in former]
    return commits


def _former_names(clone: Clone, commits: Sequence[Commit], names: set[str]) -> Iterator[str]:
    arrivals = {
        commit.sha
        for commit in commits
        for change in commit.changes
        if change.path in names and change.blob and not change.old_blob
    }
    for commit in read_commits(clone, arrivals):
        yield from (each.renamed_from for each in commit.changes if each.path in names and each.renamed_from)


def _require_matches(clone: Clone, selection: Selection, chosen: set[str]) -> None:
    for argument in selection.arguments:
        if chosen.isdisjoint(argument.names) and not any(map(argument.includes, chosen)):
            where = "the commits of this shallow clone" if clone.shallow else "the history of HEAD"
            raise UserError(
                f"{argument.typed} matches no document in {where}.",
                hint=f"Check the name, or commit the file. A folder stands for its {' '.join(PROSE_SUFFIXES)} files; "
                "for others, quote a glob such as 'prompts/**'.",
            )


def _gaps(clone: Clone, missing: int) -> Iterator[str]:
    if clone.head is None:
        yield "This branch has no commits yet."
    if clone.shallow:
        yield "This clone is shallow, so its history starts late. Run `git fetch --unshallow` to get the rest."
    if missing and clone.partial:
        yield f"Versions that this partial clone lacks, whose sizes are unknown: {missing}. {COMPLETE_PARTIAL}"
    elif missing:
        yield f"Versions that git cannot find, whose sizes are unknown: {missing}. Run `git fsck`."


def _left_out(commits: Sequence[Commit], chosen: set[str], sizes: Sizes) -> Iterator[str]:
    latest = {change.path: change for commit in commits for change in commit.changes if change.path in chosen}
    things = [
        f"{shown(path)} ({change.other or 'binary, or over 64 MiB'})"
        for path, change in sorted(latest.items())
        if (change.other or change.blob) and is_gone(change, sizes)
    ]
    if things:
        more = f" and {len(things) - _MAX_NAMED} more" if len(things) > _MAX_NAMED else ""
        yield f"Not counted: {', '.join(things[:_MAX_NAMED])}{more}."
