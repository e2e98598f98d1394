"""A worktree of the sprint's own, beside the user's checkout, on no branch.

One, `check`, is the controlled copy: only the supervisor changes it, tests run there, and readers read it. Each writer
has another. A patch travels between them as a git tree, so nothing that git ignores comes along.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.git import find_checkout
from garrison.base.plumbing import git
from garrison.base.saving import locked, writing
from garrison.base.text import encodable
from garrison.handoff.places import overlaps
from garrison.handoff.records import Site
from garrison.handoff.snapshot import tree_id
from garrison.sprint import sources, trees
from garrison.sprint.environment import environment_for
from garrison.sprint.model import Furnishing, Sprint
from garrison.sprint.trees import Entry
from garrison.worktrees import Worktree, new_worktree
from garrison.worktrees.making import place_for, remove_worktree

CHECK = "check"


class Copy:
    def __init__(self, site: Site, sprint: Sprint, name: str) -> None:
        self.name, self._site, self._sprint = name, site, sprint
        self._branch = f"{sprint.id}-{name}"
        known = sprint.worktrees.get(name)
        self.root = Path(known.path) if known else place_for(site.root, self._branch)
        self.folder = self.root / sprint.plan.directory

    @property
    def furnishing(self) -> Furnishing | None:
        """None unless it is ready for use."""
        return self._sprint.worktrees.get(self.name) if self._is_whole() else None

    @property
    def environ(self) -> dict[str, str]:
        return environment_for(self.folder, self.root, self._site.root)

    def make(self, commit: str) -> Worktree:
        """As `worktree new` does, but for the setup command, which has to run under a keeper."""
        self.remove()
        with repository_lock(self._site):
            made = new_worktree(self._site.root, self._branch, base=commit, run_setup=False)
            self._git("update-ref", "--no-deref", "HEAD", commit)
            git(self._site.root, "update-ref", "-d", f"refs/heads/{self._branch}")
        return made

    def remove(self) -> None:
        """Also what a supervisor that was killed while making it has left. Its names hold the sprint's random id."""
        self._sprint.worktrees.pop(self.name, None)
        with repository_lock(self._site):
            remove_worktree(self._site.root, self.root)
            shutil.rmtree(self.root, ignore_errors=True)
            if git(self._site.root, "for-each-ref", f"refs/heads/{self._branch}"):
                git(self._site.root, "update-ref", "-d", f"refs/heads/{self._branch}")

    def reset(self, commit: str) -> None:
        self._git("update-ref", "--no-deref", "HEAD", commit)
        self.show(commit)
        self._sprint.worktrees[self.name].base = commit

    def show(self, tree: str) -> None:
        """Make its files those of `tree`. What the setup added stays, and in a writer's copy all that git ignores."""
        self._git("read-tree", "--reset", "-u", tree)
        kept = self._added_by_setup()
        with writing():
            for name in map(os.fsdecode, self._git("ls-files", "-z", "--others", "--exclude-standard").split(b"\0")):
                if name and name.rstrip("/") not in kept:
                    _delete(self.root / name, self.root)
            if self.name == CHECK and (known := self._sprint.worktrees.get(CHECK)):
                # Output that was built from one tree would pass for another's.
                for name in self.ignored():
                    if not overlaps(name, known.ignored):
                        _delete(self.root / name, self.root)

    def ignored(self) -> tuple[str, ...]:
        listed = self._git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return tuple(encodable(os.fsdecode(name)).rstrip("/") for name in listed.split(b"\0") if name)

    def edits(self, since: str) -> list[Entry]:
        """How its files differ from a tree, leaving out what the setup added."""
        self._require_whole()
        kept = self._added_by_setup()
        return [each for each in trees.differences(self.root, since, tree_id(self.root)) if each.path not in kept]

    def work(self) -> list[Entry]:
        """A writer's edits: not what running the tests leaves behind."""
        return self.sorted_edits()[0]

    def sorted_edits(self) -> tuple[list[Entry], list[Entry]]:
        """Its work, and the new files that are no caches and that the supervisor's runs have made too."""
        made = {path for run in self._sprint.runs for path in run.made}
        edits = self.edits(self._sprint.worktrees[self.name].base)
        edits = [each for each in edits if each.status != "A" or not sources.is_cache(each.path)]
        output = {each.path: each for each in edits if each.status == "A" and each.path in made}
        return [each for each in edits if each.path not in output], list(output.values())

    def unlock(self) -> None:
        """After a crash, when nothing runs here: a git that was killed leaves its lock."""
        if self._is_whole() and (checkout := find_checkout(self.root)):
            for name in ("index.lock", "HEAD.lock"):
                (checkout.git_dir / name).unlink(missing_ok=True)

    def _added_by_setup(self) -> frozenset[str]:
        known = self._sprint.worktrees.get(self.name)
        return _added(self.root, known.set_up_for, known.set_up) if known else frozenset()

    def _git(self, *arguments: str) -> bytes:
        self._require_whole()
        return git(self.root, "-c", f"core.hooksPath={os.devnull}", *arguments)

    def _require_whole(self) -> None:
        # Git would go on to a repository further up, such as one for the user's home.
        if not self._is_whole():
            raise UserError(f"{self.root} is no longer a worktree.", hint="`garrison sprint resume` makes it anew.")

    def _is_whole(self) -> bool:
        checkout = find_checkout(self.root) if self.root.is_dir() else None
        worktrees = self._site.common_dir / "worktrees"
        return bool(checkout and checkout.root == self.root and checkout.git_dir.is_relative_to(worktrees))


@contextmanager
def repository_lock(site: Site) -> Iterator[None]:
    """Git stumbles over a worktree that another git is still adding, and two applies must not interleave."""
    with writing():
        (site.common_dir / "garrison").mkdir(exist_ok=True)
        with locked(site.common_dir / "garrison/sprints.lock"):
            yield


@lru_cache(maxsize=16)
def _added(root: Path, old: str, new: str) -> frozenset[str]:
    """Asked at every look at a copy, of two ids whose trees cannot change."""
    return frozenset(each.path for each in trees.differences(root, old, new) if each.status == "A")


def _delete(path: Path, root: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    # An empty folder is enough for Python to import.
    with suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()
