"""A minimal orchestrator: three workers search a repository side by side, and one merge checks what they report.

    python examples/parallel_search.py WORD [FOLDER]

The workers here are plain functions, so it costs nothing to run. A real one is an agent: give it `assignment.text`,
and pass its last message to `check_marker` in the same way.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from garrison.handoff.api import Assignment, Brief, Finding, Handoffs, Location, Report, UserError, digest_text

WORKERS = 3
MAX_FINDINGS = 20


def work(assignment: Assignment, word: str) -> str:
    """Search the scope, store a report, and return a last message that ends with its marker."""
    command = ["git", "--literal-pathspecs", "grep", "-znIF", "-e", word, "--", *assignment.brief.paths]
    grep = subprocess.run(command, cwd=assignment.worktree, capture_output=True)
    hits = [line.split("\0", 2) for line in grep.stdout.decode(errors="replace").split("\n") if line]
    findings = tuple(
        Finding(
            observation=f"It mentions {word}.", location=Location(path=path, line=int(line), quote=text.strip()[:200])
        )
        for path, line, text in hits[:MAX_FINDINGS]
    )
    # git grep exits with 1 when nothing matches.
    status = "complete" if grep.returncode in (0, 1) else "failed"
    report = Report(status=status, summary=f"Lines that mention {word}: {len(hits)}.", findings=findings)
    return f"The search is done.\n{Handoffs(assignment.directory).submit(assignment.id, report).marker}"


def orchestrate(word: str, folder: str = ".") -> bool:
    handoffs = Handoffs(folder)
    listing = subprocess.run(
        ["git", "ls-tree", "-z", "--name-only", "--full-tree", "HEAD"], cwd=folder, capture_output=True
    )
    entries = listing.stdout.decode().split("\0")[:-1]
    if not entries:
        raise UserError("Nothing is committed here.", hint="Name another repository.")

    wave = handoffs.open_wave(goal=f"Find where `{word}` is used.")
    briefs = (
        Brief(
            agent=f"searcher-{number + 1}",
            task=f"Find each line that mentions `{word}`.",
            scope=tuple(entries[number::WORKERS]),
            output_format="A finding for each line, with its quote.",
        )
        for number in range(min(WORKERS, len(entries)))
    )
    assignments = [handoffs.brief(brief, wave=wave.id) for brief in briefs]

    with ThreadPoolExecutor(WORKERS) as pool:
        messages = list(pool.map(lambda assignment: work(assignment, word), assignments))
    for assignment, message in zip(assignments, messages, strict=True):
        check = handoffs.check_marker(assignment.id, message)
        if not check.valid:
            print(f"{assignment.brief.agent}: {check.message}")
            return False

    # The parent reads the digests, and never the workers' messages.
    merge = handoffs.merge_wave(wave.id)
    print(*map(digest_text, merge.digests), sep="\n\n")
    print(f"\nMerged into {merge.artifact}." if merge.merged else f"\nNot merged. {' '.join(merge.reasons)}")
    return merge.merged


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    try:
        sys.exit(0 if orchestrate(*sys.argv[1:]) else 1)
    except UserError as error:
        sys.exit(str(error))
