"""The review of one patch, by a confined worker that has heard nothing from its writer."""

from garrison.handoff.accept import accept
from garrison.handoff.render import digest_text
from garrison.handoff.wording import clipped, one_line, some
from garrison.sprint import briefs, crew, trees
from garrison.sprint.copies import Copy
from garrison.sprint.gate import Objection
from garrison.sprint.model import Halt, Role, SprintState, WorkerState
from garrison.sprint.watch import Watch

_TRIES = 2


def objection(watch: Watch, check: Copy, writer: str, tree: str) -> Objection | None:
    patch = trees.diff(check.root, watch.base, tree, "--find-renames").decode(errors="replace")
    order = briefs.reviewer(watch.sprint, watch.task, writer, patch)
    for _ in range(_TRIES):
        check.show(tree)
        worker = crew.work(watch, Role.REVIEWER, [(order, check)]).whole()[order.name]
        if worker.changed:
            worker.problem = f"It changed {some([each.path for each in worker.changed])}, so it judged another patch."
        if worker.report and not worker.problem:
            with watch.site.records() as records:
                report = records.reports.get(worker.report).report
            if report.status == "complete":
                return None
            words = f"The reviewer objects: {clipped(one_line(report.summary), 500)}"
            return Objection(words, digest_text(accept(watch.site, worker.assignment)))
        worker.state = WorkerState.REJECTED
        watch.save()
    raise Halt(SprintState.FAILED, f"The patch has passed the gate, but {_TRIES} reviews were void. {worker.problem}")
