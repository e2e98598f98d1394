"""Before any model call: learn what fails already, and prove that the tests exercise the sprint's copy.

The proof is an experiment. With every source file of the copy replaced by nonsense, the tests must notice. If they
pass, they load the code from somewhere else, as they do with an installed package, and no later result would mean
anything.
"""

import re
from pathlib import Path

from garrison.base.plumbing import git
from garrison.handoff.places import overlaps
from garrison.handoff.wording import some
from garrison.sprint import commands, gate, sources, trees
from garrison.sprint.copies import Copy
from garrison.sprint.model import Halt, Purpose, Run, SprintState
from garrison.sprint.programs import CANNOT_RUN
from garrison.sprint.watch import Watch

_MARK = "garrison_probe"
_NONSENSE = f"}}{{ {_MARK} )( \n".encode()
_NO_RUNNER = re.compile(r"^\S*python[\d.]*: No module named|^npm (?:error|ERR!) Missing script", re.MULTILINE)
_NO_TESTS = re.compile(r"^=* ?no tests ran in |^Ran 0 tests in ", re.MULTILINE)
_NO_PACKAGE = re.compile(r"Cannot find (?:module|package) '(?![./])")
_SET_UP = "Give the plan a `setup` command, or see worktree.setup and .worktreeinclude in the docs."
_MAX_TEST_BYTES = 100_000


def establish(watch: Watch, copy: Copy) -> None:
    sprint, tree = watch.sprint, trees.tree_of(copy.root, watch.sprint.base)
    last = next((run for run in reversed(sprint.runs) if run.purpose is not Purpose.SETUP), None)
    # One that has blocked the sprint is repeated, since its user may have mended the cause.
    if last and last.purpose is Purpose.PROBE and last.exit_code is None:
        run = gate.before(watch)
    else:
        run = commands.run_on(watch, copy, tree, Purpose.BASELINE, watch.plan.test)
    _refuse_if_broken(watch, copy, run)
    if _NO_TESTS.search(commands.output_of(watch, run)):
        watch.say("There are no tests yet")
    elif run.exit_code:
        demand = "They may stay." if watch.plan.tolerate_known_failures else "The gate will need every test to pass."
        named = some(run.failures) or f"exit code {run.exit_code}, see `garrison artifact read {run.output}`"
        watch.say(f"The tests fail already: {named if run.output else f'exit code {run.exit_code}'}. {demand}")
    else:
        watch.say("The tests pass before any change")
    if not watch.plan.waive_copy_proof:
        sprint.copy_proven = _prove(watch, copy, tree, run)
    sprint.prepared = True
    watch.save()


def _refuse_if_broken(watch: Watch, copy: Copy, run: Run) -> None:
    said = commands.output_of(watch, run) if run.exit_code else ""
    uninstalled = _NO_PACKAGE.search(said) and not any((f / "node_modules").is_dir() for f in (copy.folder, copy.root))
    if run.exit_code in CANNOT_RUN or _NO_RUNNER.search(said) or uninstalled:
        advice = f"It has to exist before the sprint, and to need nothing that git ignores. {_SET_UP}"
        raise Halt(SprintState.BLOCKED, f"`{run.command}` cannot run in a new worktree. {advice}\n{said}")
    if watch.plan.tolerate_known_failures and run.exit_code and not run.failures and not _NO_TESTS.search(said):
        raise Halt(
            SprintState.BLOCKED,
            f"`{run.command}` fails, and stops early or does not name the tests that fail, so known failures cannot be "
            f"told from new ones. Have it run every test: for pytest, with --continue-on-collection-errors.\n{said}",
        )
    if run.changed:
        raise Halt(
            SprintState.BLOCKED,
            f"`{run.command}` changes {some(run.changed)}, so no run could prove anything about a tree. "
            "Have git ignore what it writes, or let the files settle first.",
        )


def _prove(watch: Watch, copy: Copy, tree: str, baseline: Run) -> bool:
    plan = watch.plan
    paths = [path for path in trees.files(copy.root, tree) if overlaps(path, [plan.directory])]
    code = [path for path in paths if sources.is_code(path, plan)]
    if not code:
        return False
    nonsense = git(copy.root, "hash-object", "-w", "--stdin", stdin=_NONSENSE).decode().strip()
    broken = trees.patched(copy.root, tree, (trees.Entry("M", path, "100644", "100755", nonsense) for path in code))
    probe = commands.run_on(watch, copy, broken, Purpose.PROBE, plan.test)
    copy.show(tree)
    if probe.exit_code and (
        not baseline.exit_code or probe.failures != baseline.failures or _MARK in commands.output_of(watch, probe)
    ):
        watch.say("The tests exercise this copy: they fail when its source files are broken")
        return True
    tests = (_start_of(copy.root / path) for path in paths if sources.is_test(path, plan))
    if not probe.exit_code and any(sources.imports_any(test, code) for test in tests):
        raise Halt(
            SprintState.BLOCKED,
            f"`{plan.test}` passes even with every source file of the new worktree broken, so it tests another copy "
            f"of the code, such as an installed one. {_SET_UP} If it is right as it is, set waive_copy_proof.",
        )
    return False


def _start_of(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(_MAX_TEST_BYTES).decode(errors="replace")
