"""Model-written, model-labelled conversations. `python -m tests.signals.corpus FILE` scores a file of them.

A conversation opens with `== KINDS: name`, where KINDS is `healthy` or the signals that it shows; a kind in brackets
may be raised or not. Each further line is `agent: text`, and the first is the task.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

from garrison.handoff.signals import Turn, detect


@dataclass
class Conversation:
    name: str
    expected: set[str]
    allowed: set[str]
    turns: list[Turn]

    def raised(self):
        return {signal.kind.value for signal in detect(self.turns[0], self.turns[1:])} - self.allowed


def load(path):
    conversations = []
    for block in Path(path).read_text(encoding="utf-8").split("== ")[1:]:
        heading, *lines = block.strip().splitlines()
        labels, name = heading.split(": ", 1)
        kinds = set(labels.split()) - {"healthy"}
        allowed = {kind.strip("()") for kind in kinds if kind.startswith("(")}
        turns = [Turn(*line.replace("\\n", "\n").split(": ", 1)) for line in lines]
        conversations.append(Conversation(name, {kind for kind in kinds if "(" not in kind}, allowed, turns))
    return conversations


def score(conversations):
    """How many sick ones show their signals, and how many of each sort raise a false alarm."""
    sick = [each for each in conversations if each.expected]
    healthy = [each for each in conversations if not each.expected]
    return {
        "sick": len(sick),
        "caught": sum(each.expected <= each.raised() for each in sick),
        "sick_with_a_wrong_kind": sum(bool(each.raised() - each.expected) for each in sick),
        "healthy": len(healthy),
        "false_alarms": sum(bool(each.raised()) for each in healthy),
    }


if __name__ == "__main__":
    loaded = load(sys.argv[1])
    for each in loaded:
        if each.raised() != each.expected:
            print(f"{each.name}: expected {sorted(each.expected)}, raised {sorted(each.raised())}")
    print(score(loaded))
