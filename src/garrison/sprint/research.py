"""Research: one round, a follow-up for those whose answers cannot be built on, and then digests or a block."""

from collections.abc import Mapping, Sequence

from garrison.base.text import counted
from garrison.handoff.accept import accept
from garrison.handoff.model import Status
from garrison.handoff.render import digest_text
from garrison.handoff.wording import some
from garrison.sprint import briefs, commands, crew, trees
from garrison.sprint.copies import Copy
from garrison.sprint.model import Halt, Phase, Purpose, Role, SprintState, Worker, WorkerState
from garrison.sprint.watch import Watch


def research(watch: Watch, snapshot: Copy) -> None:
    task, everyone = watch.task, range(len(watch.plan.research))
    if task.digests is not None or not everyone:
        return
    watch.enter(Phase.RESEARCH)
    workers = _ask(watch, snapshot, everyone, {})
    if task.follow_ups is None:
        task.follow_ups = {name: doubt for name, worker in workers.items() if (doubt := _doubt(watch, worker))}
        watch.save()
    if task.follow_ups:
        watch.say(f"A follow-up for {some(list(task.follow_ups))}")
        doubted = [number for number in everyone if briefs.researcher_name(number) in task.follow_ups]
        workers |= _ask(watch, snapshot, doubted, task.follow_ups)
    digests = {name: accept(watch.site, worker.assignment) for name, worker in workers.items()}
    if refused := [workers[name] for name, digest in digests.items() if digest.status is not Status.COMPLETE]:
        reasons = (
            f"{each.name}: {each.problem or f'{digests[each.name].status}. ' + ' '.join(digests[each.name].reasons)}"
            for each in refused
        )
        reason = "\n".join(["The research cannot be built on, so no writer was started.", *reasons])
        _reject(watch, refused)
        raise Halt(SprintState.BLOCKED, reason)
    task.digests = tuple(map(digest_text, digests.values()))
    if uncited := [name for name, digest in digests.items() if not digest.findings]:
        watch.not_checked(f"What {some(uncited)} reported: it cites nothing.")
    cited = counted(sum(len(digest.findings) for digest in digests.values()), "citation")
    watch.say(f"The research is accepted, with {cited} found in the snapshot")
    watch.save()


def _ask(watch: Watch, snapshot: Copy, numbers: Sequence[int], follow_ups: Mapping[str, str]) -> dict[str, Worker]:
    tree, orders = trees.tree_of(snapshot.root, watch.base), []
    for number in numbers:
        checks = [_check(watch, snapshot, tree, command) for command in watch.plan.research[number].checks]
        follow_up = follow_ups.get(briefs.researcher_name(number))
        orders.append((briefs.researcher(watch.sprint, watch.task, number, snapshot.root, checks, follow_up), snapshot))
    snapshot.show(tree)
    turn = crew.work(watch, Role.RESEARCHER, orders)
    # Whatever confined them. They share the snapshot, so one edit spoils every report.
    changed = [each.change.path for each in snapshot.edits(tree)]
    changed += [change.path for worker in turn.finished.values() for change in worker.changed or ()]
    if changed:
        _reject(watch, list(turn.finished.values()))
        raise Halt(
            SprintState.BLOCKED,
            f"A researcher changed the snapshot ({some(sorted(set(changed)))}), so the research is stale, and no "
            "writer was started.",
        )
    return turn.whole()


def _check(watch: Watch, snapshot: Copy, tree: str, command: str) -> str:
    run = commands.once(watch, snapshot, tree, Purpose.CHECK, command)
    return f"$ {command}\n{commands.output_of(watch, run).rstrip()}\n[exit code {run.exit_code}]"


def _doubt(watch: Watch, worker: Worker) -> str | None:
    """What its follow-up is told. The digest of a conflict holds both answers, with their citations."""
    if worker.problem:
        return f"The first answer is missing. {worker.problem}"
    digest = accept(watch.site, worker.assignment)
    is_open = any(decision.startswith("Unresolved") for decision in digest.decisions)
    return digest_text(digest) if is_open or digest.status is not Status.COMPLETE else None


def _reject(watch: Watch, workers: Sequence[Worker]) -> None:
    """So that `resume` asks again."""
    for worker in workers:
        worker.state = WorkerState.REJECTED
    watch.save()
