"""The supervisor's own commands: each runs under a keeper and within the budget, and is recorded with its tree."""

import time
from collections.abc import Mapping
from pathlib import Path

from garrison.base.text import encodable
from garrison.handoff import artifacts
from garrison.handoff.model import Receipt
from garrison.handoff.records import new_id, now
from garrison.processes.keeping import Kept
from garrison.sprint import outputs, trees
from garrison.sprint.copies import Copy
from garrison.sprint.model import Halt, Purpose, Run, SprintState
from garrison.sprint.watch import POLL_S, Watch

_MAX_PATHS = 200
# Runs on a tree that somebody might want to keep.
_RECEIPTED = (Purpose.BASELINE, Purpose.CANDIDATE, Purpose.GATE, Purpose.COMBINATION)


def tested(watch: Watch, copy: Copy, tree: str, purpose: Purpose) -> Run:
    return once(watch, copy, tree, purpose, watch.plan.test)


def once(watch: Watch, copy: Copy, tree: str, purpose: Purpose, command: str) -> Run:
    """The command on exactly this tree. It is not repeated, so a flaky suite cannot be retried into passing."""
    wanted = (watch.number, purpose, tree, command)
    earlier = (run for run in watch.sprint.runs if (run.task, run.purpose, run.tree, run.command) == wanted)
    finished = next((run for run in earlier if run.exit_code is not None), None)
    return finished or run_on(watch, copy, tree, purpose, command)


def run_on(watch: Watch, copy: Copy, tree: str, purpose: Purpose, command: str) -> Run:
    """Put the copy at `tree`, run the command, and take back what it did to the files."""
    copy.show(tree)
    at, run = now(), begin(watch, purpose, command, tree)
    exit_code = finish(watch, run, copy.folder, copy.environ)
    edits = copy.edits(tree)
    changed = [each for each in edits if each.status != "A"]
    run.made = tuple(each.change.path for each in edits if each.status == "A")[:_MAX_PATHS]
    run.changed = tuple(each.change.path for each in changed)[:_MAX_PATHS]
    copy.show(tree)
    if purpose in _RECEIPTED:
        receipt = Receipt(
            id=new_id("rct"),
            command=("sh", "-c", command) if any(mark in command for mark in "'\"&|;<>$*=\n") else (*command.split(),),
            directory=watch.plan.directory,
            exit_code=exit_code,
            at=at,
            duration_s=run.duration_s,
            tree=tree,
            tree_after=trees.patched(copy.root, tree, changed),
            changed=run.changed,
        )
        with watch.site.records(write=True) as records:
            run.receipt = records.receipts.add(receipt, tree).id
    # Last, since this is what tells `resume` that the run is whole.
    run.exit_code = exit_code
    watch.save()
    return run


def begin(watch: Watch, purpose: Purpose, command: str, tree: str) -> Run:
    watch.check()
    run = Run(id=new_id("run"), task=watch.number, purpose=purpose, command=command, tree=tree)
    watch.sprint.runs.append(run)
    watch.save()
    return run


def finish(watch: Watch, run: Run, folder: Path, environ: Mapping[str, str]) -> int:
    """Run it to its end, keep its output, and give its exit code. Raises `Halt` if it had to be stopped."""
    log, began, halt = watch.folder / f"{run.id}.out", time.monotonic(), None
    shell = ["/bin/sh", "-c", run.command]
    kept = Kept(shell, cwd=folder, environ=environ, stdin=None, stdout=log, stderr=log, record=record_of(watch, run.id))
    try:
        while kept.poll() is None and not (halt := watch.objection()):
            time.sleep(POLL_S)
            run.duration_s = round(time.monotonic() - began, 3)
    finally:
        kept.stop()
        run.ending = kept.wait()
    text = encodable(outputs.distilled(log, run.ending.exit_code))
    run.failures = outputs.failing_tests(log)
    log.unlink()
    record_of(watch, run.id).unlink(missing_ok=True)
    if text.strip():
        with watch.site.records(write=True) as records:
            artifact = artifacts.describe(text, title=f"{watch.sprint.id}, {run.purpose}: {run.command}")
            run.output = artifacts.keep(records, artifact, text).id
    if halt:
        raise halt
    if run.ending.exit_code is None:
        raise Halt(SprintState.FAILED, f"The keeper of `{run.command}` was killed, so its result is unknown.")
    return run.ending.exit_code


def output_of(watch: Watch, run: Run) -> str:
    with watch.site.records() as records:
        return artifacts.text_of(records, run.output) if run.output else ""


def record_of(watch: Watch, id: str) -> Path:
    """Where the keeper of a run or a worker writes what it found at the end."""
    return watch.folder / f"{id}.ending"
