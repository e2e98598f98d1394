"""The account of a sprint: what it did, what it proved, and what it did not. Pure."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from garrison.handoff.wording import some
from garrison.processes.confinement import Level
from garrison.sprint import budget
from garrison.sprint.budget import Measure
from garrison.sprint.model import Change, Phase, Purpose, Role, Run, Sprint, SprintState, Worker, WorkerState

ESTIMATE_METHOD = "each request also carries what all earlier workers added to their contexts"


class Outcome(Struct, frozen=True, kw_only=True):
    """Of one task. `objections` has one for each refused round."""

    objective: str
    ticket: int | None
    commit: str | None
    tree: str | None
    changes: tuple[Change, ...]
    objections: tuple[str, ...]


class Estimate(Struct, frozen=True, kw_only=True):
    """Not a measurement. None unless every worker has reported the sizes of its requests."""

    estimated_tokens: int | None
    method: str = ESTIMATE_METHOD


class Account(Struct, frozen=True, kw_only=True):
    sprint: str
    state: SprintState
    phase: Phase
    verified: bool
    reason: str | None
    next_step: str | None
    # None until a patch is committed.
    branch: str | None
    # The user's commit, and that with their uncommitted work on top.
    head: str
    base: str
    applied: bool
    confinement: Level
    tasks: tuple[Outcome, ...]
    runs: tuple[Run, ...]
    workers: tuple[Worker, ...]
    budget: dict[str, Measure]
    single_session: Estimate
    not_checked: tuple[str, ...]
    shared: tuple[str, ...]
    # Those that are still there, by name.
    worktrees: dict[str, str]


def account_of(sprint: Sprint) -> Account:
    outcomes = (
        Outcome(
            objective=task.objective,
            ticket=task.ticket,
            commit=task.commit,
            tree=task.verdicts[-1].tree if task.commit else None,
            changes=task.changes,
            objections=tuple(each.objection for each in task.verdicts if each.objection),
        )
        for task in sprint.tasks
    )
    return Account(
        sprint=sprint.id,
        state=sprint.state,
        phase=sprint.phase,
        verified=sprint.state is SprintState.VERIFIED,
        reason=sprint.reason,
        next_step=_next_step(sprint),
        branch=sprint.id if sprint.tip else None,
        head=sprint.head,
        base=sprint.base,
        applied=sprint.applied,
        confinement=sprint.confinement,
        tasks=tuple(outcomes),
        runs=tuple(sprint.runs),
        workers=tuple(_as_it_is(worker, sprint) for worker in sprint.workers),
        budget=budget.measures(sprint),
        single_session=Estimate(estimated_tokens=single_session_tokens(sprint.workers)),
        not_checked=tuple(dict.fromkeys((*sprint.not_checked, *_unproven(sprint), *_unguarded(sprint)))),
        shared=tuple(_shared(sprint)),
        worktrees={name: each.path for name, each in sprint.worktrees.items()},
    )


def single_session_tokens(workers: Sequence[Worker]) -> int | None:
    """Too high where one session would have spared a second reading of a file, or would have compacted."""
    total = carried = 0
    for worker in workers:
        if worker.tokens is None or worker.first_prompt_tokens is None or worker.last_prompt_tokens is None:
            return None
        total += worker.tokens + worker.requests * carried
        carried += max(0, worker.last_prompt_tokens - worker.first_prompt_tokens)
    return total if workers else None


def _as_it_is(worker: Worker, sprint: Sprint) -> Worker:
    if worker.state is WorkerState.RUNNING and sprint.state is SprintState.INTERRUPTED:
        problem = "It lost its supervisor. `cancel` or `resume` reads what its keeper found."
        return structs.replace(worker, state=WorkerState.STOPPED, problem=problem)
    return worker


def _next_step(sprint: Sprint) -> str | None:
    id, resume = sprint.id, f"`garrison sprint resume {sprint.id}"
    if sprint.state is SprintState.VERIFIED:
        merge = f"`git merge {id}` merges it, and " if sprint.base == sprint.head else ""
        return None if sprint.applied else f"{merge}{resume} --apply` brings the patch into your files."
    if sprint.state is SprintState.OVER_BUDGET:
        return f"{resume}` goes on with a higher --tool-calls, --tokens, --minutes or --command-minutes."
    if sprint.state is SprintState.FAILED and any(len(t.verdicts) > sprint.plan.repairs for t in sprint.tasks):
        return f"{resume} --repairs {sprint.plan.repairs + 1}` gives it another round."
    if sprint.state is SprintState.BLOCKED and sprint.phase is Phase.APPLY:
        by_hand = f"`git cherry-pick {sprint.base[:12]}..{id}`"
        return f"Change those files of yours and run {resume}`, or commit them and resolve it with {by_hand}."
    if sprint.state is SprintState.BLOCKED and not sprint.prepared:
        return "Mend that, and run the sprint again."
    return None if sprint.state is SprintState.RUNNING else f"{resume}` goes on from here."


def _unproven(sprint: Sprint) -> Iterator[str]:
    plan = sprint.plan
    if plan.waive_new_tests:
        yield f"That new tests fail on the old code. The plan waives it: {plan.waive_new_tests}"
    if sprint.prepared and not sprint.copy_proven:
        why = plan.waive_copy_proof and f"The plan waives it: {plan.waive_copy_proof}"
        yield f"That the tests load the sprint's copy. {why or 'Breaking its source files changed nothing for them.'}"
    landed = {task.verdicts[-1].tree for task in sprint.tasks if task.commit}
    if red := [run for run in sprint.runs if run.purpose is Purpose.GATE and run.tree in landed and run.exit_code]:
        yield f"What the known failures cover, which the plan tolerates: {some(red[-1].failures)}."
        yield "Any test that the runner skips after those, and any step of the command that fails and names no test."
    if landed:
        yield f"Whatever `{plan.test}` does not cover. Only the reviewer judged the acceptance criteria."
        yield "Your commit hooks, which were not run."
    for name, measure in budget.measures(sprint).items():
        if measure.unreported_by:
            yield f"The {budget.words(name)} of {some(measure.unreported_by)}: not reported, so not held to the budget."


def _unguarded(sprint: Sprint) -> Iterator[str]:
    if loose := [each.name for each in sprint.workers if each.confinement is Level.NONE]:
        yield (
            f"What {some(list(dict.fromkeys(loose)))} did outside the snapshot: Garrison did not confine them, and "
            f"only compared the trees. {' '.join(sprint.refusals)}"
        ).strip()
    if any(each.role is Role.WRITER for each in sprint.workers):
        yield "What writers and tests did outside their worktrees. They run with your rights."
    ended = [(each.name, each.ending) for each in sprint.workers] + [(f"`{r.command}`", r.ending) for r in sprint.runs]
    if unsure := [name for name, ending in ended if ending and not ending.confirmed]:
        yield f"That no process of {some(list(dict.fromkeys(unsure)))} is left: unconfirmed."
    yield from (caveat for worker in sprint.workers for caveat in worker.caveats)


def _shared(sprint: Sprint) -> Iterator[str]:
    endings = [each.ending for each in sprint.workers if each.ending] + [r.ending for r in sprint.runs if r.ending]
    ports = sorted({port for ending in endings for port in ending.ports})
    seen = f" They were seen listening on {some(list(map(str, ports)), 10)}." if ports else ""
    yield f"The machine's ports and network, with every server and database on them.{seen}"
    # Each worktree's and each scratch folder's name holds one of these.
    own = (sprint.id, *(each.assignment for each in sprint.workers))
    files = {path for ending in endings for path in ending.databases if not any(name in path for name in own)}
    if files:
        yield f"Database files that were seen open: {some(sorted(files))}."
    yield "Your home folder, with the caches of package managers and each CLI's state, and the repository's objects."
    yield from sprint.shared
