"""Turn a report's parts into the text that a command prints."""

from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from garrison.base.text import printable

_WIDTH_IN_A_PIPE = 160


def plain(text: str, style: str = "") -> Text:
    """Outside text goes through this, so that it is never taken for markup or for an escape sequence."""
    return Text(printable(text), style)


def new_console(*, wide_in_a_pipe: bool = False) -> Console:
    console = Console(highlight=False, emoji=False)
    if wide_in_a_pipe and not console.is_terminal:
        console.width = _WIDTH_IN_A_PIPE
    return console


def rendered(console: Console, parts: Iterable[RenderableType], *, whole_sentences: bool = False) -> str:
    """With `whole_sentences`, all but tables is left for the terminal to wrap, so that a command can be copied."""
    with console.capture() as capture:
        for part in parts:
            console.print(part, soft_wrap=whole_sentences and not isinstance(part, Table))
    # Tables pad every line to their width.
    return "\n".join(line.rstrip(" ") for line in capture.get().splitlines())


def joined(blocks: Iterable[Iterable[Text]]) -> str:
    """Blocks of lines with a blank line between them. No line is trimmed, since it may be part of a diff."""
    console, filled = new_console(), filter(None, map(list, blocks))
    with console.capture() as capture:
        console.print(Text("\n\n").join(Text("\n").join(block) for block in filled), soft_wrap=True)
    return capture.get().rstrip("\n")


class ProgressConsole(Console):
    """On stderr, for work that has to be wound up even when nobody is left to read of it."""

    def __init__(self) -> None:
        super().__init__(stderr=True, highlight=False, emoji=False)

    def on_broken_pipe(self) -> None:
        """Rich would exit. Ctrl-C ends a `| tee` at once, while workers or paid replies are still under way."""
        self.quiet = True
