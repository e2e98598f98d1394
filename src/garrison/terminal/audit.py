"""An audit: a table for each vendor, then the findings."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.text import Text

from garrison.base.text import printable
from garrison.diet.audit.model import Audit, File, Section, Total
from garrison.terminal.printing import joined
from garrison.terminal.words import short_path

_MAX_ROWS = 12


def render(audit: Audit, *, everything: bool = False) -> str:
    view = _View(audit, None if everything else _MAX_ROWS)
    shown = [t for t in audit.vendors if t.tokens or t.notes or t.live or t.live_problem]
    idle = ", ".join(total.title for total in audit.vendors if total not in shown)
    return joined(
        [
            [line(f"Loaded before the first word in {short_path(audit.directory)}. Tokens are estimates.")],
            *(view.vendor(total) for total in shown),
            [line(f"No instructions or skills of yours: {idle}.", "dim")] if idle else [],
            view.duplicates(),
            view.heavy_sections(),
            view.dead_references(),
            view.verdict(),
        ]
    )


def line(text: str, style: str = "") -> Text:
    return Text("\t".join(map(printable, text.split("\t"))), style)


def near(path: str, directory: str) -> str:
    return str(Path(path).relative_to(directory)) if Path(path).is_relative_to(directory) else short_path(path)


def section_rows(section: Section, directory: str) -> Iterator[Text]:
    """With the command that moves it."""
    path = near(section.path, directory)
    yield line(f"{section.tokens:>8,}  {path}:{section.line}  {section.title} ({', '.join(section.topics)})")
    # A quoted `~` is not expanded.
    command = ["garrison", "diet", section.path if path.startswith("~") else path, "--section", section.title]
    yield line(" " * 10 + shlex.join(command if Path(directory) == Path.cwd() else [*command, "-d", directory]), "dim")


class _View:
    def __init__(self, audit: Audit, limit: int | None) -> None:
        self._audit, self._limit = audit, limit

    def vendor(self, total: Total) -> Iterator[Text]:
        yield line(f"{total.title}: {total.tokens:,} tokens", "bold red" if total.over_budget else "bold")
        live = total.live
        sizes = {share.path: share.bytes for share in live.files} if live else {}

        def row(file: File) -> Text:
            size = sizes.get(file.path)
            sent = "" if not live else f"{'not copied' if size is None else f'{size:,} B':>12}"
            return line(f"{file.tokens:>8,}{sent}  {file.level:<8}{file.kind:<13}{self._near(file.path)}")

        files = sorted((f for f in self._audit.files if f.vendor == total.vendor), key=lambda file: -file.tokens)
        yield from map(row, files[: self._limit])
        yield from self._more(files)
        if live:
            yield line(f"  First request: {live.request_bytes:,} bytes, and {live.empty_bytes:,} in an empty folder.")
            yield line(f"  Of the difference, {live.framing_bytes:,} bytes are the CLI's own words about the files.")
        for share in live.files if live else ():
            if not share.expected:
                yield line(f"  ! It also sent {share.bytes:,} bytes of {self._near(share.path)}.", "yellow")
        yield from (line(f"  ! {note}", "yellow") for note in total.notes)
        if total.live_problem:
            yield line(f"  x Not measured: {total.live_problem}", "bold red")

    def duplicates(self) -> Iterator[Text]:
        found = sorted(self._audit.duplicates, key=lambda each: -each.tokens)
        yield from self._title("Stated twice", found)
        for duplicate in found[: self._limit]:
            for mark, place in zip("-=", duplicate.places, strict=True):
                yield line(f"  {mark} {self._near(place.path)}:{place.line}  ", "cyan") + line(place.text, "default")
        yield from self._more(found)

    def heavy_sections(self) -> Iterator[Text]:
        found = self._audit.heavy_sections
        yield from self._title("Heavy sections that serve one domain", found)
        for section in found[: self._limit]:
            yield from section_rows(section, self._audit.directory)
        yield from self._more(found)

    def dead_references(self) -> Iterator[Text]:
        found = self._audit.dead_references
        yield from self._title("References to files that are gone", found)
        yield from (line(f"  {self._near(each.path)}:{each.line}  {each.target}") for each in found[: self._limit])
        yield from self._more(found)

    def verdict(self) -> Iterator[Text]:
        audit = self._audit
        if not (audit.duplicates or audit.heavy_sections or audit.dead_references):
            yield line("Found no rule stated twice, no heavy section for one domain and no dead reference.")
        if over := ", ".join(f"{total.title} ({total.tokens:,})" for total in audit.vendors if total.over_budget):
            yield line(f"Over the budget of {audit.max_tokens:,} tokens: {over}.", "bold red")
            yield line("Move a section into a skill with `garrison diet`, or raise --max-tokens.")
        elif audit.max_tokens is not None:
            yield line(f"Within the budget of {audit.max_tokens:,} tokens.", "green")

    def _title(self, title: str, found: Sequence[object]) -> list[Text]:
        return [line(f"{title}: {len(found)}", "bold")] if found else []

    def _more(self, found: Sequence[object]) -> list[Text]:
        hidden = len(found) - len(found[: self._limit])
        return [line(f"  and {hidden:,} more; --all lists them", "dim")] if hidden else []

    def _near(self, path: str) -> str:
        return near(path, self._audit.directory)
