"""Small helpers for the text that is stored and shown."""

from collections.abc import Sequence

from garrison.base.errors import UserError
from garrison.base.text import counted as counted
from garrison.base.text import encodable, folded

MAX_REMARK_CHARS = 1_000


def one_line(text: str) -> str:
    return " ".join(text.split())


def clipped(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else f"{text[: max_chars - 1]}…"


def gist(text: str) -> str:
    """The same for two texts that differ only in case, spacing, or the punctuation at their end."""
    return one_line(folded(text)).rstrip(".?!:。 ").strip("`\"' ")


def some(names: Sequence[str], shown: int = 5) -> str:
    """The first few, and how many more there are."""
    return ", ".join(names[:shown]) + (f" and {len(names) - shown:,} more" if len(names) > shown else "")


def remark(text: str | None, name: str) -> str | None:
    """A goal, reason or the like on one line; None for a blank one."""
    if text and len(text) > MAX_REMARK_CHARS:
        raise UserError(f"{name} is over the limit of {MAX_REMARK_CHARS:,} characters.", hint="Shorten it.")
    return one_line(encodable(text or "")) or None
