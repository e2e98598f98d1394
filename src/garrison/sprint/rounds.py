"""Rounds of writing: the candidates, their way through the gate and the review, and the repairs."""

from collections.abc import Iterator

from garrison.base.text import counted
from garrison.handoff.wording import clipped, one_line, some
from garrison.sprint import briefs, commands, crew, gate, review, trees
from garrison.sprint.copies import Copy
from garrison.sprint.furnishing import furnished
from garrison.sprint.gate import Objection
from garrison.sprint.model import Halt, Phase, Purpose, Role, SprintState, Verdict, Worker
from garrison.sprint.watch import Watch


def proven_patch(watch: Watch, check: Copy) -> Verdict:
    verdicts = watch.task.verdicts
    while not verdicts or verdicts[-1].objection:
        if len(verdicts) > watch.plan.repairs:
            after = f" after {counted(watch.plan.repairs, 'repair')}" if watch.plan.repairs else ""
            raise Halt(
                SprintState.FAILED, f"No patch for {watch.task.label} is proven{after}. {verdicts[-1].objection}"
            )
        verdicts.append(_best(watch, check, _written(watch)))
        watch.save()
    return verdicts[-1]


def _written(watch: Watch) -> list[Worker]:
    """The first round has every candidate. A repair is for the one that got furthest, in its own worktree."""
    watch.enter(Phase.WRITE)
    task, orders = watch.task, []
    last, earlier = task.verdicts[-1] if task.verdicts else None, gate.before(watch)
    failing = commands.output_of(watch, earlier) if earlier.exit_code else ""
    for name in [last.writer] if last else briefs.writer_names(watch.plan.candidates):
        copy = furnished(watch, name, watch.base)
        if last and not copy.work():
            copy.show(last.tree)
        unfinished = [each.change.path for each in copy.work()]
        orders.append((briefs.writer(watch.sprint, task, name, failing, unfinished), copy))
    turn = crew.work(watch, Role.WRITER, orders)
    # A candidate that was cancelled, or ran out of budget, is no reason to drop one that has finished.
    if turn.halt and (not turn.finished or turn.halt.state is SprintState.PAUSED):
        raise turn.halt
    return list(turn.finished.values())


def _best(watch: Watch, check: Copy, writers: list[Worker]) -> Verdict:
    """The smallest patch that passes everything, or else the one that passed most."""
    root, refused = check.root, []
    base = trees.tree_of(root, watch.base)
    for writer in sorted(writers, key=lambda writer: len(trees.diff(root, base, writer.tree or base))):
        tree = writer.tree or base
        steps = enumerate(_hurdles(watch, check, writer, tree))
        passed, objection = next(((passed, each) for passed, each in steps if each), (0, None))
        if objection is None:
            watch.say(f"The patch of {writer.name} is approved")
            return Verdict(writer=writer.name, tree=tree)
        watch.say(f"The patch of {writer.name} is refused. {objection.words}")
        verdict = Verdict(writer=writer.name, tree=tree, objection=objection.words, evidence=objection.evidence)
        refused.append((passed, verdict))
    return max(refused, key=lambda each: each[0])[1]


def _hurdles(watch: Watch, check: Copy, writer: Worker, tree: str) -> Iterator[Objection | None]:
    """In turn, and no further than is asked for."""
    yield _own_word(watch, writer)
    watch.enter(Phase.GATE)
    if watch.plan.candidates > 1:
        yield gate.failure(watch, furnished(watch, writer.name, watch.base), tree, Purpose.CANDIDATE)
    yield gate.failure(watch, check, tree, Purpose.GATE)
    yield gate.vacuity(watch, check, tree)
    watch.say(f"The patch of {writer.name} passes the gate")
    watch.enter(Phase.REVIEW)
    yield review.objection(watch, check, writer.name, tree)


def _own_word(watch: Watch, writer: Worker) -> Objection | None:
    denied = f" It was denied {some(writer.denials)}." if writer.denials else ""
    if writer.problem or not writer.report:
        return Objection(f"Its writer has no report that counts. {writer.problem}{denied}")
    with watch.site.records() as records:
        report = records.reports.get(writer.report).report
    if report.status != "complete":
        return Objection(f"Its writer reports {report.status}: {clipped(one_line(report.summary), 500)}{denied}")
    return None if writer.changed else Objection(f"Its writer reports success, and has changed no file.{denied}")
