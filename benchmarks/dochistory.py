"""How long `garrison dochistory` takes on a short history, and on a long one beside its two git commands alone."""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import report, use_home
from garrison.diet.history.blobs import CAT_FILE
from garrison.diet.history.clone import open_clone
from garrison.diet.history.engine import read_history
from garrison.diet.history.log import log_arguments, read_log
from garrison.diet.history.selection import select
from tests.dochistory.support import Story, run, tree_sizes

SHORT_TARGET_MS = 45
LONG_TARGET_RATIO = 2
SAMPLED_COMMITS = 50
WORDS = "the agent must never always run test before commit file change `make check` docs when a of to review".split()  # noqa: SIM905


def section(chance):
    def sentence(words):
        return " ".join(chance.choices(WORDS, k=words))

    code = "\n```sh\n# Check it\nmake check\n```\n" if chance.random() < 0.2 else ""
    return f"## {sentence(3)}\n\n{sentence(20)}.\n\n- {sentence(8)}\n- {sentence(8)}\n{code}\n"


def write_history(folder, documents, commits):
    """Every commit inserts a section somewhere in a document, and changes a source file. Packed, as a clone is."""
    chance, story = random.Random(1), Story(folder)
    names = ["AGENTS.md", "CLAUDE.md", *(f".agents/skills/s{number}/SKILL.md" for number in range(3))]
    names += [f"docs/part{number % 3}/page{number}.md" for number in range(documents - len(names))]
    texts = {name: [section(chance) for _ in range(10)] for name in names}
    story.commit({name: "".join(sections) for name, sections in texts.items()})
    for number in range(1, commits):
        name = chance.choice(names)
        texts[name].insert(chance.randrange(len(texts[name])), section(chance))
        source = f"src/part{number % 10}/file{number % 97}.py"
        story.commit({name: "".join(texts[name]), source: str(number)}, day=number / 8)
    run(story.save(), "repack", "-adf")
    return folder


def git_alone(folder):
    """The engine's own two commands, one after the other, with what they print thrown away."""
    clone = open_clone(folder)
    pathspecs = select([], folder, clone.root).pathspecs
    changes = (change for commit in reversed(read_log(clone, pathspecs)) for change in commit.changes)
    blobs = "".join(dict.fromkeys(f"{change.blob}\n" for change in changes))

    def both():
        for arguments, given in (([*log_arguments(clone), "--", *pathspecs], "HEAD\n"), (CAT_FILE, blobs)):
            subprocess.run(["git", *arguments], cwd=folder, input=given.encode(), stdout=subprocess.DEVNULL, check=True)

    return both


def medians_ms(rounds, *jobs):
    """Taken in turns, so that other load falls on all alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            taken.append((time.perf_counter() - started) * 1000)
    return [statistics.median(taken) for taken in times]


def wrong_totals(folder, totals):
    return sum(
        total.raw_bytes != sum(size for path, size in tree_sizes(folder, total.commit_sha).items() if ".md" in path)
        for total in random.Random(1).sample(totals, SAMPLED_COMMITS)
    )


def figures(scratch):
    short = write_history(scratch / "short", documents=15, commits=66)
    command = [sys.executable, "-m", "garrison", "dochistory", "-d", short]
    engine, whole = medians_ms(
        21, lambda: read_history(short), lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    )
    yield "15 documents, 66 commits: engine", engine, SHORT_TARGET_MS, "ms"
    yield "  the whole command", whole, None, "ms"

    long = write_history(scratch / "long", documents=100, commits=7000)
    engine, alone = medians_ms(7, lambda: read_history(long), git_alone(long))
    history = read_history(long)
    measured = sum(snapshot.raw_bytes for document in history.documents for snapshot in document.snapshots)
    yield "100 documents, 7,000 commits: engine", engine, None, "ms"
    yield "  the two git commands alone", alone, None, "ms"
    yield "  ratio", engine / alone, LONG_TARGET_RATIO, "times"
    yield "  text measured", measured / 1e6, None, "MB"
    yield "  totals that differ from ls-tree", wrong_totals(long, history.totals), 0, f"of {SAMPLED_COMMITS}"


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        use_home(scratch, scratch)
        return report(figures(scratch))


if __name__ == "__main__":
    sys.exit(main())
