"""A plan, with what the command line adds or replaces."""

from collections.abc import Sequence

from msgspec import structs

from garrison.sprint.plan import Agent, Plan, Question, checked


def revised(
    plan: Plan,
    *,
    task: str | None = None,
    accept: Sequence[str] = (),
    non_goal: Sequence[str] = (),
    research: Sequence[str] = (),
    test: str | None = None,
    agent: str | None = None,
    candidates: int | None = None,
    repairs: int | None = None,
    **limits: float | None,
) -> Plan:
    replaced = {"objective": task, "test": test, "candidates": candidates, "repairs": repairs}
    changed = structs.replace(
        plan,
        acceptance=(*plan.acceptance, *accept),
        non_goals=(*plan.non_goals, *non_goal),
        research=(*plan.research, *(Question(question=text) for text in research)),
        agent=Agent(vendor=agent) if agent else plan.agent,
        budget=structs.replace(plan.budget, **{name: value for name, value in limits.items() if value is not None}),
        **{name: value for name, value in replaced.items() if value is not None},
    )
    return checked(changed, "The plan, with its options,")
