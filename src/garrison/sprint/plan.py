"""The plan of a sprint, as people write it. It is stored with the sprint: add to these fields, with defaults."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from garrison.base.errors import UserError
from garrison.base.syntax import parse_toml
from garrison.base.text import schema_problem
from garrison.handoff.brief import is_one_sentence
from garrison.handoff.model import Texts
from garrison.handoff.reading import read_text
from garrison.handoff.wording import clipped, gist, one_line
from garrison.processes.confinement import Level
from garrison.vendors import IDS

MAX_BYTES = 100_000
COMMAND = "command"

Count = Annotated[int, Meta(ge=1, le=10**15)]
Minutes = Annotated[float, Meta(gt=0, le=10**6)]
Share = Annotated[float, Meta(ge=0, lt=1)]

# One text where a list is due is what people type, and means a list of one.
_LISTS = ("acceptance", "non_goals", "allow", "test_files", "scope", "entry_points", "constraints", "checks")


class Agent(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A vendor's CLI, or any program with its arguments."""

    vendor: str | None = None
    command: Texts = ()
    model: str | None = None

    @property
    def kind(self) -> str:
        return self.vendor or COMMAND


class Question(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One researcher's job. `checks` are shell commands that the supervisor runs for it."""

    question: str
    scope: Texts = ()
    symptom: str | None = None
    expected: str | None = None
    entry_points: Texts = ()
    constraints: Texts = ()
    checks: Texts = ()
    agent: Agent | None = None


class Budget(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """For the whole sprint. A limit that is left out is the default for each of its tasks."""

    tool_calls: Count | None = None
    tokens: Count | None = None
    minutes: Minutes | None = None
    command_minutes: Minutes | None = None
    # The share that research must leave for writing and verifying.
    reserve: Share = 0.6


class Plan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What to do, how to prove it, and with which agents. docs/sprint-plan.md describes each key."""

    objective: str = ""
    acceptance: Texts = ()
    non_goals: Texts = ()
    test: str = ""
    allow: Texts = ()
    directory: str = "."
    setup: str | None = None
    test_files: Texts = ()
    candidates: Annotated[int, Meta(ge=1, le=8)] = 1
    repairs: Annotated[int, Meta(ge=0, le=10)] = 1
    max_researchers: Annotated[int, Meta(ge=0, le=8)] = 2
    confinement: Level | None = None
    tolerate_known_failures: bool = False
    # Each holds the reason, which the report repeats.
    waive_new_tests: str | None = None
    waive_copy_proof: str | None = None
    agent: Agent | None = None
    researcher: Agent | None = None
    writer: Agent | None = None
    reviewer: Agent | None = None
    research: tuple[Question, ...] = ()
    budget: Budget = Budget()

    def agent_for(self, role: str, question: Question | None = None) -> Agent:
        return (question and question.agent) or getattr(self, role) or self.agent or Agent()

    @property
    def agents(self) -> list[Agent]:
        """Those that will be run."""
        researchers = [self.agent_for("researcher", question) for question in self.research]
        return [*researchers, self.agent_for("writer"), self.agent_for("reviewer")]


def read_plan(path: Path) -> Plan:
    try:
        with path.open("rb") as file:
            text = read_text(file, str(path), MAX_BYTES)
    except OSError as error:
        raise UserError(
            f"{path} cannot be read: {error.strerror}.", hint="`garrison sprint init` writes a plan to edit."
        ) from error
    return parse_plan(text, str(path))


def parse_plan(text: str, name: str = "The plan") -> Plan:
    """A plan from TOML. It may leave the objective, the test command and the agent to the command line."""
    try:
        fields = _with_lists(parse_toml(text))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name} is not valid TOML: {error}.", hint="Fix that line.") from error
    return checked(fields, name)


def checked(given: Plan | dict[str, Any], name: str = "The plan") -> Plan:
    try:
        data = msgspec.json.encode(given)
        # Not from that JSON, which would turn `nan` into a limit left out.
        plan = msgspec.convert(msgspec.to_builtins(given), Plan)
    except (msgspec.DecodeError, UnicodeError) as error:
        problem = schema_problem(error)
        raise UserError(f"{name} does not fit its schema: {problem}.", hint=_hint(problem)) from error
    if re.search(rb"(?<!\\)(?:\\\\)*\\u0000", data):
        raise UserError(f"{name} holds a NUL character.", hint="Remove it.")
    for agent in (plan.agent, plan.researcher, plan.writer, plan.reviewer, *(each.agent for each in plan.research)):
        if agent:
            _check_agent(agent, name)
    _check_research(plan, name)
    return plan


def _with_lists(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _with_lists(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_lists(item) for item in value]
    return [value] if key in _LISTS and isinstance(value, str) else value


def _hint(problem: str) -> str:
    if unknown := re.search(r"unknown field `(.*?)`", problem):
        if unknown[1] in Plan.__struct_fields__:
            return "Move that line above the first [table]."
        keys = [key for kind in (Plan, Agent, Question, Budget) for key in kind.__struct_fields__ if key != unknown[1]]
        if close := get_close_matches(unknown[1], keys, n=1):
            return f"Did you mean `{close[0]}`?"
    return "`garrison sprint init` writes a plan with every key."


def _check_agent(agent: Agent, name: str) -> None:
    if bool(agent.vendor) == bool(agent.command):
        raise UserError(
            f"{name} has an agent with {'both' if agent.vendor else 'neither'} vendor "
            f"{'and' if agent.vendor else 'nor'} command.",
            hint='Give one: vendor = "claude", or command = ["program", "argument"].',
        )
    if agent.vendor and agent.vendor not in IDS:
        raise UserError(f"{name} names the vendor {agent.vendor[:100]!r}.", hint=f"Use one of {', '.join(IDS)}.")
    if agent.command and agent.model:
        raise UserError(f"{name} gives a model to a command.", hint="Pass it among the command's arguments.")


def _check_research(plan: Plan, name: str) -> None:
    if len(plan.research) > plan.max_researchers:
        raise UserError(
            f"{name} has {len(plan.research)} research questions, and the limit is {plan.max_researchers}.",
            hint="Keep those whose answer could change the patch, or raise max_researchers.",
        )
    asked = set()
    for question in (one_line(each.question) for each in plan.research):
        if not question or not is_one_sentence(question) or len(re.findall(r"\?(?: |$)", question)) > 1:
            raise UserError(
                f"{name} gives a researcher {clipped(question, 200)!r}, which is not a single question.",
                hint="Ask one thing in one sentence. Background goes under symptom, expected and constraints.",
            )
        if gist(question) in asked:
            raise UserError(f"{name} asks {clipped(question, 200)!r} twice.", hint="Give each researcher its own.")
        asked.add(gist(question))
