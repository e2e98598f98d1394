"""Bring the sprint's patch into the user's checkout.

It is merged with their files as they are now, and that combination is tested in the sprint's copy before one of their
files is written. Their index, stash and branches are never opened.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.saving import replacing, writing
from garrison.handoff.snapshot import tree_id
from garrison.handoff.wording import some
from garrison.sprint import gate, trees
from garrison.sprint.copies import Copy, repository_lock
from garrison.sprint.model import Halt, Phase, Purpose, SprintState
from garrison.sprint.trees import Entry
from garrison.sprint.watch import Watch

_TRIES = 3


def apply(watch: Watch, check: Copy, tip: str) -> None:
    watch.enter(Phase.APPLY)
    root, base = watch.site.root, watch.sprint.base
    for _ in range(_TRIES):
        theirs = tree_id(root)
        combined = _merged(root, base, theirs, tip)
        if objection := gate.failure(watch, check, combined, Purpose.COMBINATION):
            raise _refusal(f"it does not work with your checkout as it is now. {objection.words}")
        with repository_lock(watch.site):
            if tree_id(root) == theirs:
                _write(root, theirs, combined)
                watch.sprint.applied = True
                watch.save()
                watch.say(f"Applied to {root}")
                return
        watch.say("The checkout has changed while the combination was tested")
    raise _refusal("your checkout changed each time that the combination was tested.")


def _merged(root: Path, base: str, theirs: str, tip: str) -> str:
    already = set(trees.differences(root, base, theirs))
    wanted = [each for each in trees.differences(root, base, tip) if each not in already]
    if not wanted:
        return theirs
    patch = trees.diff(root, base, trees.patched(root, base, wanted), "--binary", "--full-index")
    with trees.index_of(root, theirs) as run:
        try:
            run("-c", "rerere.enabled=false", "apply", "--cached", "--3way", "--whitespace=nowarn", stdin=patch)
        except UserError as error:
            edited = {each.path for each in already}
            both = [each.change.path for each in wanted if each.path in edited]
            raise _refusal(f"it conflicts with your edits to {some(both)}." if both else error.message) from error
        return run("write-tree").decode().strip()


def _write(root: Path, theirs: str, combined: str) -> None:
    entries = trees.differences(root, theirs, combined)
    deleted = [Path(each.path) for each in entries if each.status == "D"]
    added = [each for each in entries if each.status == "A" and not any(p.is_relative_to(each.path) for p in deleted)]
    # Git would overwrite a file that it ignores.
    if in_the_way := [each.change.path for each in added if os.path.lexists(root / each.path)]:
        raise _refusal(f"it would overwrite your ignored {some(in_the_way)}.")
    # Git removes a file before it writes it anew, and these may hold edits that no commit has.
    edited = {each for each in entries if each.is_edit and os.path.isfile(root / each.path)}
    _check_out(root, theirs, trees.patched(root, theirs, (each for each in entries if each not in edited)), added)
    _replace(root, combined, sorted(edited))


def _check_out(root: Path, old: str, new: str, added: Sequence[Entry]) -> None:
    with trees.index_of(root, old) as run:
        run("update-index", "-q", "--ignore-submodules", "--ignore-missing", "--refresh", ok=(0, 1))
        try:
            run("read-tree", "--no-recurse-submodules", "-m", "-u", old, new)
        except UserError:
            # The next try would take half a file for one of the user's.
            for each in added:
                with suppress(OSError):
                    (root / each.path).unlink()
            raise


def _replace(root: Path, tree: str, entries: Sequence[Entry]) -> None:
    """Each file whole or not at all, as git would check it out. The next try merges with those that are done."""
    paths = b"".join(os.fsencode(each.path) + b"\0" for each in entries)
    with writing(), trees.index_of(root, tree) as run, tempfile.TemporaryDirectory(prefix="garrison-") as scratch:
        run("checkout-index", f"--prefix={scratch}/", "-z", "--stdin", stdin=paths)
        for each in entries:
            with open(os.path.join(scratch, each.path), "rb") as source, replacing(root / each.path) as target:
                shutil.copyfileobj(source, target)
                if each.mode != each.old_mode:
                    os.fchmod(target.fileno(), stat.S_IMODE(os.fstat(source.fileno()).st_mode))


def _refusal(reason: str) -> Halt:
    return Halt(SprintState.BLOCKED, f"The patch is proven and on its branch, but was not applied: {reason}")
