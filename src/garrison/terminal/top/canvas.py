"""A widget of ready-made lines. Only those that changed are sent, which matters over SSH."""

import sys
from collections.abc import Sequence
from itertools import zip_longest

from rich.text import Text
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

_IN_ASCII = str.maketrans("»▌●○·■─│├└…↑↓╭╮╰╯▁▂▃▄▅▆▇█°", ">|*o.#-|+`~^v++++_,-~=+*# ")


def is_unicode() -> bool:
    return _encoding().lower().startswith("utf")


def showable(text: Text) -> Text:
    """In what the terminal's encoding has, letter for letter."""
    if not is_unicode():
        text = text.copy()
        text.plain = text.plain.translate(_IN_ASCII).encode(_encoding(), "replace").decode(_encoding())
    return text


def _encoding() -> str:
    # Textual replaces sys.stdout while it runs.
    return sys.__stdout__.encoding if sys.__stdout__ else "ascii"


class Canvas(Widget):
    class Resized(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._strips: list[Strip] = []

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def draw(self, lines: Sequence[Text]) -> None:
        before = self._strips
        self._strips = [Strip(showable(Text.assemble(line)).render(self.app.console)) for line in lines]
        for y, (old, new) in enumerate(zip_longest(before, self._strips)):
            if old is None or new is None or old != new:
                self.refresh(Region(0, y, self.size.width, 1))

    def render_line(self, y: int) -> Strip:
        strip = self._strips[y] if y < len(self._strips) else Strip([])
        return strip.adjust_cell_length(self.size.width).apply_style(self.rich_style)
