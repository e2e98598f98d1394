"""Make a sprint's worktree usable: its files, its dependencies and the project's setup command."""

import os
import shutil
from pathlib import Path

from garrison.base.config import Settings, with_repository
from garrison.base.saving import writing
from garrison.handoff.snapshot import tree_id
from garrison.handoff.wording import some
from garrison.sprint import commands, sources, trees
from garrison.sprint.copies import Copy
from garrison.sprint.environment import environment_for
from garrison.sprint.model import Furnishing, Halt, Purpose, Run, SprintState
from garrison.sprint.venvs import VIRTUAL_ENVIRONMENTS, clone_venv
from garrison.sprint.watch import Watch


def furnished(watch: Watch, name: str, commit: str) -> Copy:
    """The worktree of this name, at `commit`. One that is there already keeps its edits."""
    copy = Copy(watch.site, watch.sprint, name)
    if copy.furnishing is None:
        watch.say(f"Preparing {copy.root}")
        if copied := copy.make(commit).copied:
            watch.shared(f"Whatever these copied files point at: {some(copied)}.")
        with writing():
            _clone_venvs(watch, copy)
            if not _setup_command(watch):
                _copy_node_modules(watch, copy, commit)
        failed = _set_up(watch, copy, commit, commit)
    else:
        if copy.furnishing.base == commit:
            return copy
        copy.reset(commit)
        failed = update_dependencies(watch, copy, commit)
    if failed:
        watch.sprint.worktrees.pop(name, None)
        said = commands.output_of(watch, failed)
        raise Halt(SprintState.BLOCKED, f"The setup command ended with exit code {failed.exit_code}.\n{said}")
    watch.save()
    return copy


def update_dependencies(watch: Watch, copy: Copy, tree: str) -> Run | None:
    """Set the copy up again if `tree` names other dependencies. Gives the run, if that fails."""
    known = watch.sprint.worktrees[copy.name]
    if not any(sources.is_manifest(each.path) for each in trees.differences(copy.root, known.set_up_for, tree)):
        return None
    copy.show(tree)
    return _set_up(watch, copy, known.base, tree)


def _set_up(watch: Watch, copy: Copy, base: str, tree: str) -> Run | None:
    if command := _setup_command(watch):
        # The repository's own setup is for its root, as in `worktree new`.
        folder = copy.folder if watch.plan.setup else copy.root
        run = commands.begin(watch, Purpose.SETUP, command, trees.tree_of(copy.root, tree))
        run.exit_code = commands.finish(watch, run, folder, environment_for(folder, copy.root, watch.site.root))
        if run.exit_code:
            return run
    done = Furnishing(
        path=str(copy.root), base=base, set_up_for=tree, set_up=tree_id(copy.root), ignored=copy.ignored()
    )
    watch.sprint.worktrees[copy.name] = done
    copy.show(tree)
    return None


def _setup_command(watch: Watch) -> str | None:
    return watch.plan.setup or with_repository(Settings(), watch.site.root).worktree_setup


def _clone_venvs(watch: Watch, copy: Copy) -> None:
    """Also before a setup command, which would otherwise install into the one that the user has activated."""
    for venv in (Path(folder, name) for folder in (".", watch.plan.directory) for name in VIRTUAL_ENVIRONMENTS):
        if (watch.site.root / venv / "pyvenv.cfg").is_file() and not os.path.lexists(copy.root / venv):
            clone_venv(venv, watch.site.root, copy.root)
    active = copy.environ.get("VIRTUAL_ENV") or copy.environ.get("CONDA_PREFIX")
    if active and not Path(active).is_relative_to(copy.root):
        watch.shared(f"The Python environment {active}, with whatever was installed into it.")


def _copy_node_modules(watch: Watch, copy: Copy, commit: str) -> None:
    """With no setup command, what the user has installed is the best there is."""
    packages = [Path(path).parent for path in trees.files(copy.root, commit) if Path(path).name == "package.json"]
    for modules in (folder / "node_modules" for folder in packages):
        # Copied, not linked: a workspace's links are relative, and have to lead to the copy's own packages.
        if (watch.site.root / modules).is_dir() and not os.path.lexists(copy.root / modules):
            shutil.copytree(watch.site.root / modules, copy.root / modules, symlinks=True)
