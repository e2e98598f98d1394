"""From a plan and ticket numbers to a sprint that can start. All that can be refused at no cost is refused here."""

import os
import shutil
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from msgspec import Struct, structs

from garrison import tickets
from garrison.base.config import handoff_settings
from garrison.base.errors import UserError
from garrison.base.plumbing import git
from garrison.base.tokens import estimate_tokens
from garrison.handoff import places
from garrison.handoff.brief import refuse_if_long, text_of, tidied
from garrison.handoff.records import Site, new_id, now
from garrison.handoff.snapshot import absent, tree_id
from garrison.sprint import briefs, budget, guesses, trees
from garrison.sprint.model import Role, Sprint, Task
from garrison.sprint.plan import Agent, Plan, checked
from garrison.sprint.programs import driver_for


class Draft(Struct, frozen=True, kw_only=True):
    """A brief as its worker would get it, but for what only the run can fill in."""

    task: str
    name: str
    role: Role
    vendor: str
    text: str
    estimated_tokens: int


class DryRun(Struct, frozen=True, kw_only=True):
    plan: Plan
    budget: dict[str, float]
    briefs: tuple[Draft, ...]


def draft(site: Site, plan: Plan, numbers: Sequence[int] = (), *, apply: bool = False) -> Sprint:
    """Nothing is stored, and no ref is made."""
    plan = _completed(site, checked(plan))
    if not numbers and not plan.objective.strip():
        raise UserError(
            "The sprint has no objective.", hint="Give --task TEXT, --ticket NUMBER or the plan's objective."
        )
    tasks = _ticket_tasks(site, numbers) if numbers else [Task(objective=plan.objective.strip())]
    head = git(site.root, "rev-parse", "--verify", "--quiet", "HEAD^{commit}", ok=(0, 1)).decode().strip()
    if not head:
        raise UserError(f"{site.root} has no commit yet.", hint="Commit once, then run this again.")
    sprint = Sprint(
        id=new_id("sprint")[:15],
        plan=plan,
        checkout=str(site.root),
        head=head,
        base=head,
        tasks=tasks,
        started_at=now(),
        apply=apply,
    )
    _snapshot(site, sprint)
    dry_run(site, sprint)
    return sprint


def dry_run(site: Site, sprint: Sprint) -> DryRun:
    plan, settings, drafts = sprint.plan, handoff_settings(site.root), []
    for task in sprint.tasks:
        foreseen = structs.replace(task, digests=("[The accepted research]",) if plan.research else ())
        writers = briefs.writer_names(plan.candidates)
        orders = (
            *(briefs.researcher(sprint, task, number, site.root) for number in range(len(plan.research))),
            *(briefs.writer(sprint, foreseen, name) for name in writers),
            briefs.reviewer(sprint, task, writers[0], "[The patch, with its tests]"),
        )
        for order in orders:
            brief = tidied(order.brief, site.root, settings.max_turns)
            text = text_of("[Its id]", brief, "[its worktree]", settings.max_summary_chars, supervised=True)
            refuse_if_long(brief, estimate_tokens(text), settings.max_brief_tokens)
            if ignored := absent(site.root, sprint.base, brief.paths):
                raise UserError(f"No snapshot holds {min(ignored)}.", hint="Name a path that git does not ignore.")
            text = order.prompt(text)
            about = {"task": task.label, "name": order.name, "vendor": order.agent.kind, "text": text}
            drafts.append(Draft(role=order.role, estimated_tokens=estimate_tokens(text), **about))
    return DryRun(plan=plan, budget=budget.limits(plan.budget, len(sprint.tasks)), briefs=tuple(drafts))


def require_programs(site: Site, plan: Plan) -> None:
    for agent in plan.agents:
        program = driver_for(agent).program
        if not shutil.which(site.root / plan.directory / program if "/" in program else program):
            raise UserError(
                f"The agent {program[:200]!r} is {'no executable file' if '/' in program else 'not on PATH'}.",
                hint="Install it, or name another agent.",
            )


def _completed(site: Site, plan: Plan) -> Plan:
    directory = places.inside(site.root, plan.directory, "The directory")
    if not os.path.isdir(site.root / directory):
        raise UserError(f"The directory {directory} does not exist.", hint=f"Give a folder from {site.root}.")
    test = plan.test.strip() or guesses.test_command(site.root / directory)
    if not test:
        raise UserError("The sprint has no test command.", hint="Give --test COMMAND, or the plan's `test`.")
    agent = plan.agent
    if Agent() in plan.agents and not (agent := guesses.agent()):
        raise UserError("No agent is named, and none is on PATH.", hint="Give --agent VENDOR, or the plan's [agent].")
    return structs.replace(plan, directory=places.resolved(site.root, directory), test=test, agent=agent)


def _ticket_tasks(site: Site, numbers: Sequence[int]) -> list[Task]:
    """Each after those that it depends on, and otherwise as they were given."""
    chosen = {number: tickets.read_ticket(site.root, number) for number in numbers}
    for number, ticket in chosen.items():
        if ticket.claim or ticket.done or ticket.status in (tickets.Status.IN_PROGRESS, tickets.Status.BLOCKED):
            state = ticket.claim or ("done" if ticket.done else ticket.status)
            raise UserError(f"Ticket {number:03} is {state}.", hint="Leave it out, or see `garrison ticket open -h`.")
        if missing := [other for other in ticket.waiting_for if other not in chosen]:
            raise UserError(
                f"Ticket {number:03} depends on {missing[0]:03}, which is not done.", hint="Add that to the sprint."
            )
    try:
        TopologicalSorter({number: ticket.waiting_for for number, ticket in chosen.items()}).prepare()
    except CycleError as error:
        cycle = " > ".join(f"{number:03}" for number in error.args[1])
        raise UserError(f"These tickets wait for each other: {cycle}.", hint="Remove one dependency.") from error
    tasks: list[Task] = []
    while chosen:
        ticket = chosen.pop(next(n for n, each in chosen.items() if chosen.keys().isdisjoint(each.waiting_for)))
        path = Path(site.root, ticket.path).relative_to(site.root).as_posix()
        title = ticket.title or f"Ticket {ticket.number:03}"
        tasks.append(Task(objective=title, ticket=ticket.number, ticket_path=path, ticket_text=ticket.text))
    return tasks


def _snapshot(site: Site, sprint: Sprint) -> None:
    """Uncommitted work becomes a commit on top of HEAD, which only the sprint's branch will hold."""
    entries = trees.differences(site.root, sprint.head, tree_id(site.root))
    for nested in (each for each in entries if each.is_repository):
        sprint.not_checked.append(f"Your uncommitted changes in {nested.change.path}, a repository of its own.")
    if edits := [each for each in entries if not each.is_repository]:
        tree = trees.patched(site.root, sprint.head, edits)
        sprint.base = trees.commit(site.root, tree, sprint.head, f"Uncommitted work at the start of {sprint.id}\n")
