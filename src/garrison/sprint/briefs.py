"""What each worker is told. Pure, but for looking at a researcher's scope.

The brief proper stays small and is stored with its assignment. What may be long follows it as attachments.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from garrison.handoff.model import Brief
from garrison.handoff.wording import some
from garrison.sprint.model import Role, Sprint, Task, Verdict
from garrison.sprint.plan import Agent, Question

MAX_PATCH_CHARS = 200_000
_ALONE = "Delegate, or start another agent."


class Order(NamedTuple):
    """One worker to be."""

    role: Role
    name: str
    round: int
    agent: Agent
    brief: Brief
    attachments: tuple[str, ...]
    # Shell commands that it may run besides what its user allows.
    commands: tuple[str, ...]

    def prompt(self, brief_text: str) -> str:
        return "\n\n".join([brief_text, *self.attachments, "Remember to end with your report, as JSON."])


def researcher_name(number: int) -> str:
    return f"researcher-{number + 1}"


def writer_names(candidates: int) -> list[str]:
    return ["writer"] if candidates == 1 else [f"writer-{number + 1}" for number in range(candidates)]


def researcher(
    sprint: Sprint, task: Task, number: int, root: Path, checks: Sequence[str] = (), follow_up: str | None = None
) -> Order:
    plan, name = sprint.plan, researcher_name(number)
    question = plan.research[number]
    facts = {"Symptom": question.symptom, "Expected": question.expected, "Start at": ", ".join(question.entry_points)}
    brief = Brief(
        agent=_agent(sprint, task, name),
        task=question.question,
        scope=_scope(question, plan.directory, root),
        inputs=(*(f"{label}: {text}" for label, text in facts.items() if text), *_runnable(sprint)),
        decisions=question.constraints,
        must_not=("Change any file: the snapshot is read-only. $TMPDIR is yours.", _ALONE),
        output_format="Answer that one question from the source, for a writer who will see only your report. Cite "
        "the code for each finding. Fill in `unresolved` only with what could change the patch.",
    )
    attachments = (
        *_quoted("The change that your answer is for", _requirement(sprint, task)),
        *_quoted("Checks that your supervisor ran on this snapshot", "\n\n".join(checks)),
        *_quoted(
            "This is the one follow-up. Settle the following from the source, and give a whole answer again", follow_up
        ),
    )
    agent = plan.agent_for(Role.RESEARCHER, question)
    return Order(Role.RESEARCHER, name, 2 if follow_up else 1, agent, brief, attachments, _commands(sprint))


def writer(sprint: Sprint, task: Task, name: str, failing: str = "", unfinished: Sequence[str] = ()) -> Order:
    """`failing` is the output of tests that fail already. `unfinished` names the files that have edits."""
    plan, verdict = sprint.plan, task.verdicts[-1] if task.verdicts else None
    proof = (
        "Tests that you add may pass on the old code."
        if plan.waive_new_tests
        else "Add or change a test, in a test file, that fails on the old code and passes on yours. Both are checked."
    )
    known = "may go on failing" if plan.tolerate_known_failures else "have to pass too"
    inputs = (
        *_runnable(sprint),
        proof,
        *([f"The worktree has an earlier worker's edits, in {some(unfinished, 10)[:1000]}."] if unfinished else []),
    )
    brief = Brief(
        agent=_agent(sprint, task, name),
        task="Repair the patch in this worktree." if verdict else "Make the required change, with its tests.",
        scope=(plan.directory,),
        inputs=inputs,
        must_not=("Commit, push, or edit a ticket.", "Weaken or remove a test to make it pass.", _ALONE),
        output_format="Leave your edits in the worktree, and say in the summary what you changed. Report `complete` "
        "only if every acceptance criterion is met.",
        writes=True,
    )
    attachments = (
        *_quoted(f"Tests that fail before any change, and {known}", failing),
        *_quoted("Research, of which the quotes in its findings are checked", "\n\n".join(task.digests or ())),
        *_quoted("The required change", _requirement(sprint, task)),
        *_quoted("Why the patch was refused", _refusal(verdict) if verdict else None),
    )
    round = len(task.verdicts) + 1
    return Order(Role.WRITER, name, round, plan.agent_for(Role.WRITER), brief, attachments, _commands(sprint))


def reviewer(sprint: Sprint, task: Task, writer_name: str, patch: str) -> Order:
    """Nothing that the writer said has a way in here."""
    plan, name = sprint.plan, writer_name.replace(Role.WRITER, Role.REVIEWER)
    if len(patch) > MAX_PATCH_CHARS:
        patch = f"{patch[:MAX_PATCH_CHARS]}\n[Cut here. `git diff HEAD` shows all of it.]"
    brief = Brief(
        agent=_agent(sprint, task, name),
        task="Judge whether the patch gives the required behaviour, and whether its tests show that.",
        scope=(plan.directory,),
        inputs=("The worktree has the patch applied.", *_runnable(sprint)),
        must_not=("Change any file: the worktree is read-only. $TMPDIR is yours.", _ALONE),
        output_format="Approve with the status `complete`. Report `failed`, with a finding for each fault, if a "
        "criterion is not met, a non-goal is touched, a test is weakened, or something breaks. Taste is no fault.",
    )
    attachments = (*_quoted("The required change", _requirement(sprint, task)), *_quoted("The patch", patch))
    round = len(task.verdicts) + 1
    return Order(Role.REVIEWER, name, round, plan.agent_for(Role.REVIEWER), brief, attachments, _commands(sprint))


def _agent(sprint: Sprint, task: Task, name: str) -> str:
    # A later brief to the same agent supersedes the earlier one, and a stopped wave bars its agents' names.
    return f"{name} for {task.label} in {sprint.id}"


def _scope(question: Question, directory: str, root: Path) -> tuple[str, ...]:
    """People name paths from the plan's directory, or from the root."""
    nearby = ((posixpath.normpath(posixpath.join(directory, path)), path) for path in question.scope)
    return tuple(near if os.path.exists(root / near) else given for near, given in nearby) or (directory,)


def _commands(sprint: Sprint) -> tuple[str, ...]:
    return sprint.plan.test, *sprint.plan.allow


def _runnable(sprint: Sprint) -> list[str]:
    plan = sprint.plan
    where = "" if plan.directory == "." else f", in {plan.directory}"
    others = [f"You may also run: {', '.join(f'`{command}`' for command in plan.allow)}."] if plan.allow else []
    return [f"The tests run with `{plan.test}`{where}.", *others]


def _requirement(sprint: Sprint, task: Task) -> str:
    plan = sprint.plan
    parts = (
        task.ticket_text.strip() if task.ticket_text else task.objective,
        f"The aim of the whole sprint: {plan.objective}" if task.ticket_text and plan.objective else "",
        _listed("Acceptance criteria", plan.acceptance),
        _listed("Non-goals", plan.non_goals),
    )
    return "\n\n".join(filter(None, parts))


def _refusal(verdict: Verdict) -> str:
    return f"{verdict.objection}\n\n{verdict.evidence}"


def _listed(heading: str, items: Iterable[str]) -> str:
    lines = [f"- {item}" for item in items]
    return "\n".join([f"{heading}:", *lines]) if lines else ""


def _quoted(heading: str, text: str | None) -> list[str]:
    """In a fence that nothing within it can close."""
    if not (text and text.strip()):
        return []
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return [f"{heading}:\n{fence}\n{text.strip(chr(10))}\n{fence}"]
