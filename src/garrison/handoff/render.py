"""Results as plain text, which agents read as often as people do."""

from collections.abc import Iterable, Iterator, Sequence

from garrison.base.text import counted
from garrison.handoff.brief import as_toml
from garrison.handoff.claims import Conflict
from garrison.handoff.digest import Digest
from garrison.handoff.model import Artifact, Assignment, Finding, Submission, WaveSignal
from garrison.handoff.receipts import Gate, outcome
from garrison.handoff.waves import Merge, WaveStatus
from garrison.handoff.wording import some


def digest_text(digest: Digest) -> str:
    """A digest as `garrison handoff accept` prints it."""
    lines = [f"{digest.status}: {digest.assignment} ({digest.agent})", f"Task: {digest.task}"]
    if digest.fresh is not None:
        freshness = f"fresh, at tree {digest.tree:.12}" if digest.fresh else "stale"
        lines.append(f"Report: {digest.report}, {freshness}; confidence {digest.confidence or 'not stated'}")
    lines += _section("Why", digest.reasons)
    lines += _section("Summary", [digest.summary] if digest.summary else [], bullet="  ")
    lines += _section("Notes", digest.notes)
    lines += _section("Claims", (f"{question} = {answer}" for question, answer in digest.claims.items()))
    lines += _section("Key findings", map(_finding, digest.findings))
    lines += _section("Edited", [some(digest.edited, 10)] if digest.edited else [])
    lines += _section("Receipts for this tree", map(outcome, digest.receipts))
    lines += _section("Conflicts", map(_conflict, digest.conflicts))
    lines += _signals(digest.signals)
    lines += _section("For you to decide", digest.decisions)
    lines += _section("Discarded", (f"{each.what}: {each.why}" for each in digest.discarded))
    lines += _section("Corrected brief", [as_toml(digest.corrected_brief)] if digest.corrected_brief else [], "  ")
    return "\n".join(lines)


def assignment_text(assignment: Assignment, reports: Sequence[Submission]) -> str:
    lines = [
        f"{assignment.id}: {assignment.state}, in wave {assignment.wave}. {assignment.reason or ''}".rstrip(),
        f"Dispatched {assignment.at.isoformat(timespec='seconds')} in {assignment.directory}, "
        f"at tree {assignment.tree:.12}.",
        *_section("Reports", (f"{s.id}{f' (history: {s.late})' if s.late else ''}" for s in reports)),
    ]
    return "\n".join([*lines, "", assignment.text])


def submission_text(submission: Submission) -> str:
    lines = [f"Stored as {submission.id}."]
    if submission.overflow:
        lines.append(f"Over the limits, and so only in that artifact: {submission.overflow}.")
    if submission.late:
        lines.append(f"It is kept only as history: {submission.late}")
    return "\n".join([*lines, "End your last message with this line:", submission.marker])


def wave_text(status: WaveStatus) -> str:
    lines = [f"Wave {status.wave}: {status.state}" + (f", into {status.merge}" if status.merge else "")]
    lines += [f"Goal: {status.goal}"] if status.goal else []
    lines += _section("Constraints", status.constraints)
    members = (
        f"{m.assignment}  {m.state}{f', last judged {m.verdict}' if m.verdict else ''}  {m.agent}: {m.task}"
        for m in status.assignments
    )
    lines += [*_section("Assignments", members), *_signals(status.signals)]
    return "\n".join([*lines, "", f"Next: {status.next_step}"] if status.next_step else lines)


def signals_text(signals: Sequence[WaveSignal]) -> str:
    return "\n".join(_signals(signals)).strip() or "No signal is open."


def merge_text(merge: Merge) -> str:
    if merge.merged:
        head = f"Wave {merge.wave} is merged: {counted(len(merge.digests), 'report')}, kept in {merge.artifact}."
    else:
        head = f"Wave {merge.wave} is not merged. {' '.join(merge.reasons)}"
    return "\n\n".join([head, *map(digest_text, merge.digests)])


def artifact_text(artifact: Artifact) -> str:
    size = (
        f"{counted(artifact.lines, 'line')}, {counted(artifact.chars, 'character')}, about {artifact.tokens:,} tokens"
    )
    owner = f" of {artifact.assignment}" if artifact.assignment else ""
    return f"{artifact.id}  {artifact.title}\n  {artifact.kind}{owner}; {size}\n  {artifact.summary}"


def gate_text(gate: Gate) -> str:
    head = f"Receipt {gate.receipt.id} holds for tree {gate.tree:.12}." if gate.receipt else gate.reason
    runs = (f"{receipt.at.isoformat(timespec='seconds')}  {outcome(receipt)}" for receipt in gate.receipts)
    return "\n".join([head or "", *_section("Runs on this tree", runs)])


def _section(heading: str, items: Iterable[str], bullet: str = "- ") -> list[str]:
    # Indented, so that an agent's own text cannot pass for a line of the verdict.
    lines = [bullet + item.replace("\n", "\n  ") for item in items]
    return ["", f"{heading}:", *lines] if lines else []


def _finding(finding: Finding) -> str:
    lines = [finding.observation, f"{finding.location.label}: {finding.location.quote}"]
    return "\n".join([*lines, f"So: {finding.consequence}"] if finding.consequence else lines)


def _conflict(conflict: Conflict) -> str:
    def lines() -> Iterator[str]:
        yield conflict.question
        for side in conflict.sides:
            yield f"{side.agent} ({side.assignment}, {side.report}): {side.answer}"
            yield from (f"  {source}" for source in side.sources or ["cites nothing"])

    return "\n".join(lines())


def _signals(signals: Sequence[WaveSignal]) -> list[str]:
    described = (
        "\n".join([f"{signal.kind} ({some(signal.assignments)})", *signal.evidence, signal.response])
        for signal in signals
    )
    return _section("Signals (heuristics)", described)
