"""Signs that work between agents has gone wrong. Pure heuristics over turns of text and whatever facts come with them."""

from collections.abc import Sequence

from garrison.handoff.signals.model import Kind, Signal, Turn

__all__ = ["Kind", "Signal", "Turn", "detect"]


def detect(task: str, turns: Sequence[Turn]) -> list[Signal]:
    """The signals that `turns` show, oldest turn first, as work on `task`."""
    found = []
    said: dict[tuple[str, str, str | None], list[int]] = {}
    answered: dict[str, list[int]] = {}
    for index, turn in enumerate(turns):
        if turn.is_brief:
            continue
        if turn.confidence == "high" and turn.evidence == 0:
            response = "Demand the evidence: a file and line, a quote, or a command and its output."
            found.append(Signal(Kind.CONFIDENCE_MASKING, (turn.agent,), (turn.text[:200],), response, (index,)))
        said.setdefault((turn.agent, " ".join(turn.text.lower().split()), turn.tree), []).append(index)
        for question, answer in turn.claims.items():
            seen = answered.setdefault(question, [])
            if not seen or turns[seen[-1]].claims[question] != answer:
                seen.append(index)
    for kind, groups, response in (
        (Kind.LOGIC_LOCK, said.values(), "Stop. Go on only with a new constraint, or ask a person."),
        (Kind.AGENT_TENNIS, answered.values(), "Stop, state both sides, and ask a person to decide."),
    ):
        for group in groups:
            if len(group) >= 3:
                agents = tuple(dict.fromkeys(turns[index].agent for index in group))
                evidence = tuple(f"{turns[index].agent}: {turns[index].text[:200]}" for index in group[-3:])
                found.append(Signal(kind, agents, evidence, response, tuple(group)))
    return found
