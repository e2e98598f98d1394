"""`garrison ledger`"""

from collections.abc import Mapping
from pathlib import Path

import click

from garrison.base.text import counted
from garrison.cli.output import directory_option, json_option, show

# Stored beside other rows, and of no interest by themselves.
_UNSPOKEN = "artifact_text", "repository"
_NOUNS = {"ticket": ("ticket entry", "ticket entries"), "batch": ("batch", "batches")}


@click.group()
def ledger() -> None:
    """Move and back up handoffs, receipts, sprints, ticket claims and batches.

    They are in work.db, or on the PostgreSQL server that GARRISON_LEDGER names.

    \b
    Example: garrison ledger copy local shared
    """


@ledger.command()
@click.argument("ends", metavar="SOURCE TARGET", nargs=-1)
@click.option("--prefer", type=click.Choice(["source", "target"]), help="Whose version to keep where both changed.")
@click.option("--no-batches", is_flag=True, help="Leave out rubrics and classification batches.")
@directory_option
@json_option
def copy(ends: tuple[str, ...], prefer: str | None, no_batches: bool, directory: Path, as_json: bool) -> None:
    """Add what SOURCE has to TARGET, all or nothing. SOURCE is not changed, and a second copy doubles nothing.

    Each is `local`, `shared` (the server that is set) or a PostgreSQL URL. SOURCE may also be a backup.

    \b
    Example: garrison ledger copy local shared
    """
    # Counted here, since click would quote an extra argument, which may be a URL with its password.
    if len(ends) != 2:
        raise click.UsageError("Give a source and a target, as in `garrison ledger copy local shared`.")
    from garrison.ledger import copying
    from garrison.ledger.merging import Side

    done = copying.copy(
        ends[0], ends[1], directory, prefer=Side(prefer) if prefer else None, with_batches=not no_batches
    )
    changes = [
        f"{verb} {rows}."
        for verb, counts in (("Added", done.added), ("Updated", done.updated))
        if (rows := _listed(counts))
    ]
    lines = [f"Copied {done.source} to {done.target}.", *(changes or ["It had everything already."])]
    lines += [f"Left out {each.repository}: {each.reason}" for each in done.left_out]
    show(done, "\n".join(lines), as_json=as_json)


@ledger.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@directory_option
@json_option
def backup(file: Path | None, force: bool, directory: Path, as_json: bool) -> None:
    """Write the ledger that is in use, as of one moment, to FILE: by default garrison-ledger-TIME.db.

    Others may go on writing meanwhile. `garrison ledger copy FILE local`, or `FILE shared`, restores it.

    \b
    Example: garrison ledger backup ~/backups/ledger.db
    """
    from datetime import datetime

    from garrison.ledger import copying

    file = file or Path(f"garrison-ledger-{datetime.now().astimezone():%Y%m%d-%H%M%S}.db")
    done = copying.backup(file, directory, force=force)
    show(done, f"Backed up {done.source} to {done.path}: {_listed(done.rows) or 'no records'}.", as_json=as_json)


def _listed(counts: Mapping[str, int]) -> str:
    spoken = ((table, count) for table, count in counts.items() if table not in _UNSPOKEN)
    return ", ".join(counted(count, *_NOUNS.get(table, (table,))) for table, count in spoken)
