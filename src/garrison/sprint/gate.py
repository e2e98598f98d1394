"""The gate: the tests pass on the patched tree, and its tests fail on the old code. All in the controlled copy."""

from typing import NamedTuple

from garrison.handoff.wording import some
from garrison.sprint import commands, sources, trees
from garrison.sprint.copies import Copy
from garrison.sprint.furnishing import update_dependencies
from garrison.sprint.model import Purpose, Run
from garrison.sprint.watch import Watch


class Objection(NamedTuple):
    words: str
    evidence: str = ""


def before(watch: Watch) -> Run:
    """The run that shows what fails without the patch in hand: the baseline, or the last patch's gate."""
    landed = [task.verdicts[-1].tree for task in watch.sprint.tasks if task.done]
    return next(
        run
        for run in reversed(watch.sprint.runs)
        if run.exit_code is not None
        and ((run.purpose, run.tree) == (Purpose.GATE, landed[-1]) if landed else run.purpose is Purpose.BASELINE)
    )


def failure(watch: Watch, copy: Copy, tree: str, purpose: Purpose) -> Objection | None:
    """Why the tests do not pass on this tree."""
    if setup := update_dependencies(watch, copy, tree):
        return Objection("The setup command fails with the patch.", commands.output_of(watch, setup))
    run, earlier = commands.tested(watch, copy, tree, purpose), before(watch)
    if run.changed:
        return Objection(f"The tests change {some(run.changed)} as they run, so they prove nothing about the patch.")
    is_known = run.failures and set(run.failures) <= set(earlier.failures) and run.exit_code == earlier.exit_code
    if not run.exit_code or (watch.plan.tolerate_known_failures and is_known):
        return None
    named = some(run.failures) or f"exit code {run.exit_code}"
    return Objection(f"The tests fail: {named}.", commands.output_of(watch, run))


def vacuity(watch: Watch, check: Copy, tree: str) -> Objection | None:
    """Why the patch's tests do not show that it was needed."""
    if watch.plan.waive_new_tests:
        return None
    base, earlier = trees.tree_of(check.root, watch.base), before(watch)
    tests = [each for each in trees.differences(check.root, base, tree) if sources.is_test(each.path, watch.plan)]
    now = commands.tested(watch, check, tree, Purpose.GATE)
    # Tests that were there already, and that the patch has turned green.
    mended = bool(earlier.exit_code) and (not now.exit_code or bool(set(earlier.failures) - set(now.failures)))
    untested = Objection("The patch changes no test file, so nothing shows that it is needed.")
    if not (tests or mended):
        return untested
    # With no test this repeats the baseline, whose failure may have been chance.
    old_code = trees.patched(check.root, base, tests)
    old = commands.tested(watch, check, old_code, Purpose.OLD_CODE)
    words = f"The patch's tests ({some([each.change.path for each in tests])}) pass on the old code too."
    if old_code == tree:
        words += ' It changes no other file. If one of those is no test, say so with test_files = ["!PATH"].'
    advice = "A test has to fail without the change. Look for a fixture or a mock that hides the behaviour."
    passing = Objection(words, advice) if tests else untested
    if not old.exit_code:
        return passing
    if not earlier.exit_code:
        return None
    # The suite was red before, so its exit code says nothing about the new tests. Their names have to.
    if not (old.failures and earlier.failures):
        watch.not_checked(
            "That the new tests are what fails on the old code: the suite failed before, and its output names no tests."
        )
        return None if mended else passing
    adds_a_test = sources.adds_a_test(trees.diff(check.root, base, old_code).decode(errors="replace"))
    red = set(old.failures) - set(now.failures)
    return None if (red - set(earlier.failures) if adds_a_test else red) else passing
