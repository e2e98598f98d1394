"""A sprint's account, its dry run, its cancellation and the list of sprints, as plain text."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from garrison.base.text import counted
from garrison.handoff.wording import clipped, one_line, some
from garrison.processes.keeping import Ending, Straggler
from garrison.sprint import budget
from garrison.sprint.account import Account, Outcome
from garrison.sprint.cancelling import Cancellation, Inspection
from garrison.sprint.drafting import DryRun
from garrison.sprint.model import Change, Purpose, Run, Sprint, SprintState, Worker, WorkerState
from garrison.terminal import words
from garrison.terminal.columns import aligned

_PURPOSES = {
    Purpose.BASELINE: "before any change",
    Purpose.PROBE: "source broken on purpose",
    Purpose.CANDIDATE: "candidate, in its worktree",
    Purpose.GATE: "gate",
    Purpose.OLD_CODE: "new tests on old code",
    Purpose.COMBINATION: "with your checkout",
}
_MAX_CHANGES = 30


def account_text(account: Account) -> str:
    state = account.state.replace("_", " ").upper()
    lines = [f"{state}: {account.sprint}" + ("" if account.verified else f", in the {account.phase} phase")]
    lines += _indented([account.reason]) if account.reason else []
    lines += _section("Changes", _changes(account))
    lines += _section("Runs", aligned(map(_run, account.runs)))
    lines += _section("Workers", _workers(account))
    lines += _section("Cleanup", _cleanup(account))
    lines += _section("Budget", (_measure(name, each) for name, each in account.budget.items()))
    lines += _section("Not checked", (f"- {each}" for each in account.not_checked))
    lines += _section("Still shared", (f"- {each}" for each in account.shared if account.workers))
    return "\n".join([*lines, "", f"Next: {account.next_step}"] if account.next_step else lines)


def dry_run_text(dry: DryRun) -> str:
    plan = dry.plan
    limits = ", ".join(f"{budget.figure(limit)} {budget.words(name)}" for name, limit in dry.budget.items())
    lines = [
        "A dry run: nothing is started.",
        f"Tests: `{plan.test}`, in {'the root' if plan.directory == '.' else plan.directory}.",
        f"Budget: {limits}. Research must leave {plan.budget.reserve:.0%} of it for writing and verifying.",
        f"Repairs: up to {plan.repairs} for each task.",
    ]
    for each in dry.briefs:
        heading = f"{each.name} for {each.task} ({each.vendor}, about {each.estimated_tokens:,} tokens)"
        lines += _section(heading, [each.text])
    return "\n".join(lines)


def cancellation_text(cancellation: Cancellation) -> str:
    how = "cancelled" if cancellation.confirmed else "asked to stop; that it has is unconfirmed"
    lines = [f"{cancellation.target} is {how}."]
    for each in cancellation.inspected:
        lines += [f"{each.name} ({each.id})", *_indented(_inspection(each))]
    if cancellation.confirmed and not cancellation.inspected:
        lines.append("No worker or command was running.")
    return "\n".join(lines)


def status_text(sprints: Sequence[Sprint]) -> str:
    now, lines = datetime.now(UTC), []
    for sprint in sprints:
        task = next((task for task in sprint.tasks if not task.done), sprint.tasks[-1])
        state = sprint.state.replace("_", " ") + ("" if sprint.state is SprintState.VERIFIED else f" ({sprint.phase})")
        count = f" [{sum(t.done for t in sprint.tasks)} of {len(sprint.tasks)} done]" if len(sprint.tasks) > 1 else ""
        objective = clipped(one_line(task.objective), 60)
        lines.append(f"{sprint.id}  {state}  {words.age(sprint.started_at, now)} ago  {objective}{count}")
        if sprint.state is SprintState.RUNNING:
            lines += _indented(activity(sprint))
    return "\n".join(lines) or "This repository has had no sprint. `garrison sprint init` writes a plan for one."


def activity(sprint: Sprint) -> list[str]:
    """What runs now, and what is spent."""
    workers = [[w.name, w.assignment, *_usage(w)] for w in sprint.workers if w.state is WorkerState.RUNNING]
    commands = [f"{clipped(one_line(r.command), 60)}  {r.duration_s:.0f} s" for r in sprint.runs if not r.ending]
    spent = " | ".join(_measure(name, each, brief=True) for name, each in budget.measures(sprint).items())
    return [*aligned(workers), *commands, spent]


def _changes(account: Account) -> Iterator[str]:
    for task in account.tasks:
        yield from _outcome(task)
    if account.branch:
        below = "" if account.base == account.head else f", above {account.base[:12]} with your uncommitted work"
        yield f"On the branch {account.branch}{below}. {'Applied to your checkout. ' * account.applied}Not pushed."


def _outcome(task: Outcome) -> Iterator[str]:
    ticket = "" if task.ticket is None else f"Ticket {task.ticket:03}: "
    result = f"commit {task.commit[:12]}, tree {task.tree:.12}" if task.commit else "no patch"
    yield f"{ticket}{clipped(one_line(task.objective), 100)} ({result})"
    yield from _indented(f"Round {number} was refused. {words}" for number, words in enumerate(task.objections, 1))
    yield from _indented(_files(task.changes))


def _files(changes: Sequence[Change]) -> Iterator[str]:
    yield from (f"{each.status} {each.path}" for each in changes[:_MAX_CHANGES])
    if len(changes) > _MAX_CHANGES:
        yield f"and {len(changes) - _MAX_CHANGES:,} more"


def _run(run: Run) -> list[str]:
    result = "unfinished" if run.exit_code is None else f"exit {run.exit_code}" if run.exit_code else "passed"
    named = "" if run.purpose is Purpose.PROBE else some(run.failures, 3)
    command = clipped(one_line(run.command), 60)
    return [_PURPOSES.get(run.purpose, run.purpose), f"tree {run.tree[:12]}", command, result, run.output or "", named]


def _workers(account: Account) -> Iterator[str]:
    several = len(account.tasks) > 1
    names = [
        f"{f'{account.tasks[w.task].ticket:03} ' if several else ''}{w.name}{f' ({w.round})' if w.round > 1 else ''}"
        for w in account.workers
    ]
    rows = [[name, w.state, *_usage(w), w.confinement or ""] for name, w in zip(names, account.workers, strict=True)]
    for worker, row in zip(account.workers, aligned(rows), strict=True):
        yield row
        yield from _indented([worker.problem] if worker.problem else [])
        yield from _indented([f"Denied: {some(worker.denials, 10)}"] if worker.denials else [])
    if account.workers:
        estimate = account.single_session
        figure = "unknown" if estimate.estimated_tokens is None else f"{estimate.estimated_tokens:,} tokens"
        why = "a worker did not report its requests" if estimate.estimated_tokens is None else estimate.method
        yield f"Estimate for one long session: {figure} ({why})."


def _usage(worker: Worker) -> list[str]:
    calls = "tool calls unknown" if worker.tool_calls is None else counted(worker.tool_calls, "tool call")
    tokens = "tokens unknown" if worker.tokens is None else counted(worker.tokens, "token")
    return [worker.vendor, calls, tokens, f"{worker.duration_s:.0f} s"]


def _cleanup(account: Account) -> Iterator[str]:
    """Only those with something to tell get lines of their own."""
    ended = [(w.name, w.ending, w.state is WorkerState.STOPPED) for w in account.workers if w.ending]
    ended += [(f"`{clipped(one_line(r.command), 60)}`", r.ending, False) for r in account.runs if r.ending]
    quiet = 0
    for name, ending, was_stopped in ended:
        if was_stopped or ending.stopped or ending.left or ending.ports_held or not ending.confirmed:
            yield f"{name}: {' '.join(_ending(ending))}"
        else:
            quiet += 1
    if quiet:
        yield f"Inspected after {'all' if quiet == len(ended) else 'the other'} {quiet}: no process left, no port held."
    for name, path in account.worktrees.items():
        last = next((w for w in reversed(account.workers) if w.worktree == name and w.changed), None)
        if account.state is not SprintState.RUNNING:
            yield f"{'Partial edits are kept in' if last else 'Kept:'} {path}"
            yield from _indented(_files(last.changed or ()) if last else ())
    if account.worktrees and account.state is not SprintState.RUNNING:
        yield f"`garrison sprint clean {account.sprint}` removes what is kept."


def _inspection(inspection: Inspection) -> Iterator[str]:
    yield from _ending(inspection.ending) if inspection.ending else ["Processes and ports: unconfirmed."]
    if inspection.changed is None:
        yield "Files changed: unconfirmed."
    elif not inspection.changed:
        yield "Files changed: none."
    else:
        yield f"Files changed{f', and kept in {inspection.kept_in}' if inspection.kept_in else ''}:"
        yield from _indented(_files(inspection.changed))


def _ending(ending: Ending) -> Iterator[str]:
    nothing = "none" if ending.confirmed else "unconfirmed"
    if ending.stopped:
        yield f"Stopped: {_processes(ending.stopped)}."
    yield f"Processes left: {_processes(ending.left) or nothing}."
    yield f"Ports held: {some(list(map(str, ending.ports_held))) or nothing}."


def _processes(processes: Sequence[Straggler]) -> str:
    return some([f"{p.program} (pid {p.pid}{''.join(f', port {port}' for port in p.ports)})" for p in processes], 10)


def _measure(name: str, measure: budget.Measure, *, brief: bool = False) -> str:
    known, of = budget.figure(measure.at_least), f"of {budget.figure(measure.limit)} {budget.words(name)}"
    if measure.spent is not None:
        return f"{known} {of}"
    return f"{known}+? {of}" if brief else f"unknown, at least {known}, {of}"


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    body = _indented(lines)
    return ["", f"{heading}:", *body] if body else []


def _indented(lines: Iterable[str]) -> list[str]:
    # Every line of it, so that a worker's text cannot pass for a heading of ours.
    return [f"  {line}".rstrip() for text in lines for line in text.rstrip().split("\n")]
