"""One budget for a whole sprint, in four measures that are counted apart. Pure."""

from collections.abc import Mapping

from msgspec import Struct

from garrison.sprint.model import Role, Sprint, Task
from garrison.sprint.plan import Budget

DEFAULTS = {"tool_calls": 400, "tokens": 10_000_000, "minutes": 60, "command_minutes": 30}
# Writers stop this short of the end, so that what they have finished can still be tested and reviewed.
VERIFYING_SHARE = 0.1

Amounts = Mapping[str, float]


class Measure(Struct, frozen=True, kw_only=True):
    """`spent` is None if a worker did not report its part. `at_least` is what the others did."""

    limit: float
    spent: float | None
    at_least: float
    unreported_by: tuple[str, ...] = ()


def limits(budget: Budget, tasks: int) -> dict[str, float]:
    return {name: getattr(budget, name) or default * tasks for name, default in DEFAULTS.items()}


def spent(sprint: Sprint) -> dict[str, float]:
    """What is known to be spent."""
    command_s = sum(worker.command_s or 0 for worker in sprint.workers) + sum(run.duration_s for run in sprint.runs)
    return {
        "tool_calls": sum(worker.tool_calls or 0 for worker in sprint.workers),
        "tokens": sum(worker.tokens or 0 for worker in sprint.workers),
        "minutes": sprint.wall_s / 60,
        "command_minutes": command_s / 60,
    }


def measures(sprint: Sprint) -> dict[str, Measure]:
    def measure(name: str, limit: float, known: float) -> Measure:
        field = {"command_minutes": "command_s", "minutes": "duration_s"}.get(name, name)
        silent = tuple(dict.fromkeys(worker.name for worker in sprint.workers if getattr(worker, field) is None))
        return Measure(limit=limit, spent=None if silent else known, at_least=known, unreported_by=silent)

    known = spent(sprint)
    return {
        name: measure(name, limit, round(known[name], 3))
        for name, limit in limits(sprint.plan.budget, len(sprint.tasks)).items()
    }


def share_of(role: Role | None, budget: Budget) -> float:
    """How much of what is left when a task begins may be spent by the end of this role's work."""
    writing = 1 - min(VERIFYING_SHARE, budget.reserve)
    return 1 - budget.reserve if role is Role.RESEARCHER else writing if role is Role.WRITER else 1


def overrun(sprint: Sprint, task: Task, role: Role | None = None) -> str | None:
    """What is used up, in words, if anything is."""
    budget, now = sprint.plan.budget, spent(sprint)
    for name, limit in limits(budget, len(sprint.tasks)).items():
        before = task.spent_before.get(name, 0)
        ceiling = min(limit, before + (limit - before) * share_of(role, budget))
        if now[name] > ceiling:
            held_back = f", and {role}s must stop at {figure(ceiling)}" if now[name] <= limit else ""
            return f"{figure(now[name])} of {figure(limit)} {words(name)} are spent{held_back}"
    return None


def words(name: str) -> str:
    return name.replace("_", " ")


def figure(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"
