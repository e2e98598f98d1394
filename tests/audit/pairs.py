"""Scores the search for duplicates on labelled pairs of rules: `python -m tests.audit.pairs held_out`."""

import sys
from collections import Counter
from pathlib import Path

from garrison.diet.audit.duplicates import duplicates
from garrison.diet.baseline import Page
from garrison.diet.outline import Outline
from garrison.vendors.instructing import Kind, Level, Source


def page(name, text):
    return Page(Source(Path(name), Kind.INSTRUCTIONS, Level.PROJECT, text), Outline(text), ("claude",))


def labelled(name):
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [tuple(line.split(" | ")) for line in lines if not line.startswith("#")]


def is_flagged(one, other):
    found = duplicates([page("one", f"- {one}"), page("other", f"- {other}")])
    return any(each.places[0].path != each.places[1].path for each in found)


def score(name):
    """For each label, how many pairs are flagged and how many there are."""
    pairs = labelled(name)
    flagged = Counter(label for label, one, other in pairs if is_flagged(one, other))
    return {label: (flagged[label], count) for label, count in Counter(label for label, _, _ in pairs).items()}


if __name__ == "__main__":
    for label, (flagged, count) in score(sys.argv[1]).items():
        print(f"{label}: {flagged} of {count} flagged")
