"""`garrison classify`"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from garrison.cli.output import json_option, say, show

if TYPE_CHECKING:
    from garrison.classify import Listener, Status

F = TypeVar("F", bound=Callable[..., None])

_PATH = click.Path(path_type=Path)
_STUCK = "unknown", "invalid", "refused"
_note = partial(say, err=True)


def _together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    return lambda command: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


_batch = click.argument("batch", required=False)
_reading = _together(
    click.option("--backend", type=click.Choice(["local", "typesafe"]), default="local", help="Local is free."),
    click.option("--model", help="A folder with the local model's files, or the name of a TypeSafe model."),
    click.option("--text-column", default="text", metavar="NAME", help="The column that has the text."),
    click.option("--encoding", metavar="NAME", help="Of a file that is neither UTF-8 nor UTF-16, such as cp1252."),
)
_limits = _together(
    click.option("--max-cost", "max_cost_usd", type=float, metavar="USD", help="TypeSafe: the batch's cap [1]."),
    click.option("--price", "price_usd", type=float, metavar="USD", help="TypeSafe: for a million tokens [0.042]."),
    click.option("--concurrency", type=int, metavar="N", help="TypeSafe: calls at once, up to 64 [4]."),
    click.option("--rate", "requests_per_minute", type=float, metavar="N", help="TypeSafe: calls a minute [1000]."),
    click.option("--timeout", "timeout_s", type=float, metavar="S", help="TypeSafe: the wait for a reply [30]."),
)


@click.group()
def classify() -> None:
    """Sort many items into a rubric's categories, with probabilities and a review.

    BATCH is a batch's id, or the path of its output or items. Without it, the last one used is meant.

    \b
    Example: garrison classify run triage.toml tickets.csv -o sorted.csv
    """
    # NumPy's threads would spin on every core, for sums too small to gain by it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@classify.command()
@click.argument("rubric", type=_PATH, default="rubric.toml")
@click.option("--examples", type=_PATH, metavar="FILE", help="Rows of text,label. The labels become the categories.")
@click.option("--name", help="The rubric's name, if not that of its file.")
@json_option
def init(rubric: Path, examples: Path | None, name: str | None, as_json: bool) -> None:
    """Write a rubric to edit.

    \b
    Example: garrison classify init triage.toml --examples labelled.csv
    """
    from garrison.classify import init

    written = init(rubric, examples, name=name, on_note=_note)
    fields = {"path": str(rubric), "name": written.name, "categories": written.names, "examples": len(written.examples)}
    text = (
        f"Wrote {rubric}, with {len(written.names):,} categories and {len(written.examples):,} examples.\n"
        "Edit it, then try it with `garrison classify run`."
    )
    show(fields, text, as_json=as_json)


@classify.command()
@click.argument("rubric", type=_PATH)
@click.argument("items", type=_PATH)
@click.option(
    "-o", "--out", type=_PATH, metavar="OUT", help="Write the items with their results: .csv, .tsv or .jsonl."
)
@_reading
@_limits
@click.option("--dry-run", is_flag=True, help="Check the files and estimate the cost. Send nothing.")
@json_option
def run(rubric: Path, items: Path, out: Path | None, dry_run: bool, as_json: bool, **options: Any) -> None:
    """Classify ITEMS: CSV, TSV, JSON lines or a folder of text files. Exits with 1 if some are left.

    The same command again joins or finishes the batch, and pays for nothing twice.

    \b
    Example: garrison classify run triage.toml tickets.csv -o sorted.csv
    """
    from garrison.classify import preview, run

    if dry_run:
        with _working(options) as (listener, given):
            estimate = preview(rubric, items, out, listener=listener, **given)
        show(estimate, str(estimate), as_json=as_json)
        return
    with _working(options) as (listener, given):
        status = run(rubric, items, out, listener=listener, **given)
    _conclude(status, listener, as_json=as_json)


@classify.command()
@_batch
@click.option(
    "--resend",
    type=click.Choice([*_STUCK, "skipped"]),
    multiple=True,
    help="Ask again about the items in this state, which may pay for them twice.",
)
@click.option("--skip", type=click.Choice(_STUCK), multiple=True, help="Go without the items in this state.")
@_limits
@json_option
def resume(batch: str | None, as_json: bool, **options: Any) -> None:
    """Go on with a batch's untouched items. Exits with 1 if some are left.

    \b
    Example: garrison classify resume --skip unknown
    """
    from garrison.classify import resume

    with _working(options) as (listener, given):
        status = resume(batch, listener=listener, **given)
    _conclude(status, listener, as_json=as_json)


@classify.command()
@click.argument("rubric", type=_PATH)
@click.argument("gold", type=_PATH)
@click.option("--precision", type=float, metavar="SHARE", help="What accepted predictions must reach [0.95].")
@_reading
@_limits
@click.option("--all", "every_row", is_flag=True, help="Show every category and confusion.")
@json_option
def validate(rubric: Path, gold: Path, every_row: bool, as_json: bool, **options: Any) -> None:
    """Score GOLD, rows of text,label, and find the confidence that can go unreviewed. Exits with 1 if there is none.

    \b
    Example: garrison classify validate triage.toml gold.csv
    """
    from garrison.classify import UnfinishedError, validate
    from garrison.terminal.classify.reports import validation_text

    try:
        with _working(options) as (listener, given):
            result = validate(rubric, gold, listener=listener, **given)
    except UnfinishedError as error:
        unscored = {"validated": False, "accuracy": None, "calibration_error": None}
        _conclude(error.status, listener, as_json=as_json, more=unscored)
    else:
        show(result, validation_text(result, every_row=every_row), as_json=as_json, failed=not result.validated)


@classify.command()
@_batch
@json_option
def status(batch: str | None, as_json: bool) -> None:
    """Show one batch, or list them all.

    \b
    Example: garrison classify status sorted.csv
    """
    from garrison.classify import batches, status
    from garrison.terminal.classify.reports import batches_text, status_text

    if batch is None:
        found = batches()
        show({"batches": found}, batches_text(found), as_json=as_json)
    else:
        one = status(batch)
        show(one, status_text(one), as_json=as_json)


@classify.command()
@_batch
def review(batch: str | None) -> None:
    """Confirm or correct predictions with the keyboard, least sure first.

    \b
    Example: garrison classify review sorted.csv
    """
    from garrison.terminal.tty import claim_terminal

    claim_terminal("classify review", "the output's `state` column, or `garrison.classify.review` from Python")
    from garrison.classify import review
    from garrison.terminal.classify.review import ReviewScreen

    with review(batch, on_note=_note) as session:
        ReviewScreen(session).show()
    say(f"{session.reviewed:,} reviewed, {session.waiting:,} waiting.")
    if session.reviewed:
        say(f"To keep them as gold labels: garrison classify export {session.batch.id} --gold -o reviewed.csv")


@classify.command()
@_batch
@click.option("-o", "--out", type=_PATH, required=True, metavar="OUT", help="A .csv, .tsv or .jsonl file.")
@click.option("--gold", is_flag=True, help="Write the reviewed items, as text,label,source.")
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
@json_option
def export(batch: str | None, out: Path, gold: bool, force: bool, as_json: bool) -> None:
    """Write a batch's results, or its review's decisions as gold labels.

    \b
    Example: garrison classify export --gold -o reviewed.csv
    """
    from garrison.base.text import counted
    from garrison.classify import export

    rows = export(batch, out, gold=gold, force=force)
    show({"path": str(out), "rows": rows}, f"Wrote {counted(rows, 'row')} to {out}.", as_json=as_json)


@classify.command()
@click.argument("batch")
@json_option
def forget(batch: str, as_json: bool) -> None:
    """Delete a batch's items, answers and decisions from the ledger. Its output stays.

    \b
    Example: garrison classify forget sorted.csv
    """
    from garrison.classify import forget

    gone = forget(batch).batch
    show({"batch": gone}, f"Batch {gone} is forgotten.", as_json=as_json)


@contextmanager
def _working(options: dict[str, Any]) -> Iterator[tuple["Listener", dict[str, Any]]]:
    """An option that is left out keeps the value that the batch already has."""
    from garrison.terminal.classify.progress import listening

    with listening() as listener:
        yield listener, {name: value for name, value in options.items() if value is not None}


def _conclude(status: "Status", listener: "Listener", *, as_json: bool, more: dict[str, Any] | None = None) -> None:
    from msgspec.structs import asdict

    from garrison.terminal.classify.reports import status_text

    is_finished = status.state == "finished"
    show(asdict(status) | (more or {}), status_text(status), as_json=as_json)
    if not is_finished:
        raise click.Abort if listener.stop.is_set() else click.exceptions.Exit(1)
