"""Made-up tool output, and a reader for what comes back."""

import random
import re

from garrison.distill.distiller import Distiller

GAP = re.compile(r"\[\.\.\. (\d+) lines?(?: \((\d+):(\d+)\))?(?:, [^\]]*)?\]")
NOTE = re.compile(r"\[\.\.\. (?:the same|much the same|\d+ more) .*\]")


def distilled(output, exit_code=1, **options):
    distiller = Distiller(**{"save": False, **options})
    distiller.feed(output if isinstance(output, bytes) else "".join(f"{line}\n" for line in output).encode())
    return distiller.finish(exit_code).decode()


def names(count, seed=0):
    """Names with no digits, as people write them."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("ghiklmnopstuvwy", k=chance.randint(3, 8))) for _ in range(400)]
    made = {}
    while len(made) < count:
        made["_".join(chance.sample(words, chance.randint(2, 4)))] = None
    return list(made)


def passing(count, seed=0):
    return [f"check {name} ... ok" for name in names(count, seed)]


def log_id(text):
    return re.search(r"garrison log ([0-9a-f]{8})\n\Z", text)[1]


def assert_accounts_for(text, lines):
    """Each line shown is the input's, in its place, and each gap says just how many it stands for."""
    at = 0
    for shown in text.split("\n")[:-2]:
        if gap := GAP.fullmatch(shown):
            assert gap[2] is None or (int(gap[2]), int(gap[3])) == (at + 1, at + int(gap[1]))
            at += int(gap[1])
        elif not NOTE.fullmatch(shown):
            assert shown == lines[at]
            at += 1
    assert at == len(lines)
