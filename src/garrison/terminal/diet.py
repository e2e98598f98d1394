"""A diet: its diff and what it saves, or the sections that are worth one."""

from collections.abc import Iterator

from rich.text import Text

from garrison.diet.moving.model import Diet
from garrison.terminal.audit import line, section_rows
from garrison.terminal.printing import joined

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def render(diet: Diet) -> str:
    if not diet.skills:
        return joined([_suggestions(diet)])
    return joined(
        [
            (line(text, _STYLES.get(text[:1], "")) for text in diet.diff.removesuffix("\n").split("\n")),
            _savings(diet),
            (line(f"! {note}", "yellow") for note in diet.notes),
            [
                line(
                    "Written. Sessions that start from now on get it." if diet.applied else "Add --apply to write this."
                )
            ],
        ]
    )


def _savings(diet: Diet) -> Iterator[Text]:
    yield line("Tokens per turn (estimates, with the skill's listing and the pointer to it):", "bold")
    for each in diet.savings:
        saved = each.saved_tokens
        verdict = f"saves {saved:,}" if saved >= 0 else f"costs {-saved:,} more"
        row = f"  {each.title:<18}{each.before_tokens:>7,} -> {each.after_tokens:<7,} {verdict}"
        yield line(row, "" if saved > 0 else "yellow")


def _suggestions(diet: Diet) -> Iterator[Text]:
    if not diet.heavy_sections:
        yield line("No section stands out as heavy and for one domain. Any can be moved: garrison diet FILE -s TITLE")
        return
    yield line("Sections worth moving into skills, with their estimated tokens:", "bold")
    for section in diet.heavy_sections:
        yield from section_rows(section, diet.directory)
