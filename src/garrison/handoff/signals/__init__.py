"""Signs that work between agents has gone wrong: pure heuristics over turns, with a file for each signal."""

from collections.abc import Sequence

from garrison.handoff.signals.model import Kind, Signal, Turn

__all__ = ["Kind", "Signal", "Turn", "detect"]


def detect(task: str | Turn, turns: Sequence[Turn]) -> list[Signal]:
    """The signals that `turns`, oldest first, show as work on `task`. As a Turn, the task has an author and a scope."""
    # Their patterns are slow to compile, and most commands that import this package detect nothing.
    from garrison.handoff.signals import bleed, explosion, lock, masking, politeness, recency, superseded, tennis
    from garrison.handoff.signals.reading import Reading

    detectors = (tennis, politeness, lock, masking, recency, bleed, explosion, superseded)
    asked = Reading(-1, Turn("", task) if isinstance(task, str) else task)
    readings = [Reading(index, turn) for index, turn in enumerate(turns)]
    return [signal for detector in detectors for signal in detector.detect(asked, readings)]
