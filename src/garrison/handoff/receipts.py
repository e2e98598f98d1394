"""Receipts: proof that a command passed on one exact tree."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO, Any

import msgspec

from garrison.base.errors import UserError
from garrison.base.files import stamp
from garrison.base.text import encodable
from garrison.handoff import artifacts
from garrison.handoff.model import Receipt
from garrison.handoff.records import Records, Site, new_id, now
from garrison.handoff.snapshot import changed_paths, tree_id
from garrison.handoff.wording import one_line, some
from garrison.ledger.outages import OutageError, Patience

_MAX_CHANGED = 20
_KILLED = 128


class Gate(msgspec.Struct, frozen=True, kw_only=True):
    """Whether a passing receipt matches the tree as it is now, and why not."""

    passed: bool
    tree: str
    receipt: Receipt | None
    reason: str | None
    # The latest run of each command on this tree, newest first, failures included.
    receipts: tuple[Receipt, ...]


def passing_receipt(folder: Path, *, live: bool = False) -> Receipt | None:
    """The newest receipt that holds for the worktree of `folder` as it is now."""
    return check(Site(folder), live=live).receipt


def run(
    site: Site,
    command: Sequence[str],
    live_log: Path | None = None,
    stdout: IO[Any] | None = None,
    on_note: Callable[[str], None] = lambda note: None,
) -> Receipt:
    if not command or isinstance(command, str):
        raise UserError("There is no command to run.", hint="Give a program and its arguments, as a list.")
    # A store that cannot take the receipt should say so before a long run, not after it.
    with site.records(write=site.is_shared) as records:
        if site.is_shared:
            # Changes nothing, and shows whether this user may write there.
            records.rows.replace("receipt", "", "")
    log_before = live_log and stamp(live_log)
    tree, at, started = tree_id(site.root), now(), time.monotonic()
    exit_code = _exit_code(command, site.directory, stdout)
    duration_s, tree_after = round(time.monotonic() - started, 3), tree_id(site.root)
    log_text = _tail(live_log) if live_log and stamp(live_log) != log_before else ""
    log = artifacts.describe(log_text, title=str(live_log), kind="debug_log") if log_text.strip() else None
    receipt = Receipt(
        id=new_id("rct"),
        command=tuple(map(encodable, command)),
        directory=encodable(os.path.relpath(site.directory, site.root)),
        exit_code=exit_code,
        at=at,
        duration_s=duration_s,
        tree=tree,
        tree_after=tree_after,
        changed=(changed_paths(site.root, tree, tree_after) or ())[:_MAX_CHANGED],
        live=log is not None,
        log=log.id if log else None,
    )

    def keep() -> None:
        with site.records(write=True) as records:
            if records.receipts.find(receipt.id) is None:
                if log:
                    artifacts.keep(records, log, log_text)
                records.receipts.add(receipt, tree)

    try:
        Patience(on_wait=on_note).retrying(keep)
    except UserError as error:
        ran, live = shlex.join(command), f"--live --log {shlex.quote(str(live_log))} " if live_log else ""
        problem = f"`{ran}` exited with {exit_code}, but has no receipt. {error.message}"
        if isinstance(error, OutageError):
            hint = f"Once the server is back, run `garrison gate run {live}-- {ran}` again."
            raise OutageError(problem, hint=hint) from error
        raise UserError(problem, hint=error.hint) from error
    return receipt


def check(site: Site, command: Sequence[str] = (), *, live: bool = False) -> Gate:
    tree = tree_id(site.root)
    with site.records() as records:
        runs = [r for r in records.receipts.newest(tree) if not command or is_run_of(r, shlex.join(command))]
        receipt = next((r for r in holding(runs) if r.live or not live), None)
        reason = None if receipt else _why_not(site, records, tree, runs, command)
    return Gate(passed=receipt is not None, tree=tree, receipt=receipt, reason=reason, receipts=latest(runs))


def holding(runs: Iterable[Receipt]) -> list[Receipt]:
    """Of one tree's receipts, newest first, the passes that no later failure of the same command outweighs."""
    failed, held = set(), []
    for receipt in runs:
        if receipt.exit_code != 0:
            failed.add(_job(receipt))
        elif receipt.passed and _job(receipt) not in failed:
            held.append(receipt)
    return held


def latest(runs: Iterable[Receipt]) -> tuple[Receipt, ...]:
    """Of receipts that come newest first, the first of each command."""
    first: dict[object, Receipt] = {}
    for receipt in runs:
        first.setdefault(_job(receipt), receipt)
    return tuple(first.values())


def is_run_of(receipt: Receipt, command: str) -> bool:
    """Whether `command` is what was run, however it is quoted."""
    try:
        return tuple(shlex.split(command)) == receipt.command or one_line(command) == " ".join(receipt.command)
    except ValueError:
        return False


def outcome(receipt: Receipt) -> str:
    """What became of a run, in a sentence."""
    ran = f"`{shlex.join(receipt.command)}`"
    if receipt.exit_code != 0:
        return f"{ran} failed with exit code {receipt.exit_code}."
    if not receipt.passed:
        return (
            f"{ran} exited with 0, but the tree changed while it ran ({some(receipt.changed)}), so it proves nothing."
        )
    return f"{ran} passed live, with its debug log in {receipt.log}." if receipt.live else f"{ran} passed."


def _exit_code(command: Sequence[str], directory: Path, stdout: IO[Any] | None) -> int:
    """As a shell would give it."""
    try:
        process = subprocess.Popen(command, cwd=directory, stdout=stdout)
    except (OSError, ValueError) as error:
        raise UserError(
            f"{command[0]} cannot be run: {getattr(error, 'strerror', error)}.",
            hint="Give a program and its arguments; for a pipeline, `sh -c '...'`.",
        ) from error
    try:
        code = process.wait()
    except KeyboardInterrupt:
        # The command got the same Ctrl-C. `subprocess.run` would kill it in the middle of its teardown.
        process.wait()
        raise
    return code if code >= 0 else _KILLED - code


def _job(receipt: Receipt) -> tuple[str, tuple[str, ...]]:
    return receipt.directory, receipt.command


def _why_not(site: Site, records: Records, tree: str, runs: Sequence[Receipt], command: Sequence[str]) -> str:
    if holding(runs):
        return "This tree has a passing receipt, but not a live one."
    if runs:
        return outcome(runs[0])
    for last in records.receipts.newest(limit=1):
        if command and not is_run_of(last, shlex.join(command)):
            break
        if last.tree_after == tree:
            return outcome(last)
        changed = changed_paths(site.root, last.tree_after, tree)
        what = some(changed) if changed else "the tree"
        return f"The last receipt is void: {what} changed after `{shlex.join(last.command)}` ran."
    return f"This tree has no receipt for `{shlex.join(command)}`." if command else "No receipt has been recorded."


def _tail(log: Path) -> str:
    """As much of the end of a log as an artifact holds; nothing if it cannot be read."""
    try:
        # Opening a pipe would wait for ever.
        if not log.is_file():
            return ""
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - artifacts.MAX_BYTES))
            return file.read(artifacts.MAX_BYTES).decode(errors="replace")
    except OSError:
        return ""
