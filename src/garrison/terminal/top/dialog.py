"""A box over the view: a body that scrolls, and the keys that apply."""

from collections.abc import Sequence
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from garrison.terminal.printing import plain
from garrison.terminal.top.canvas import is_unicode, showable
from garrison.terminal.top.frame import keys_line


class Dialog(ModalScreen[str | None]):
    """Its result is a note for the view to show."""

    DEFAULT_CSS = """
    Dialog { align: center middle; }
    Dialog #box {
        width: 80; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        border: round ansi_cyan; border-title-style: bold; background: ansi_default;
    }
    Dialog.ascii #box { border: ascii ansi_cyan; }
    Dialog #scroll {
        height: auto; scrollbar-size-vertical: 1; scrollbar-color: ansi_cyan; scrollbar-background: ansi_default;
    }
    Dialog #keys { margin-top: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "close", priority=True),
        Binding("up", "scroll_by(-1)", priority=True),
        Binding("down", "scroll_by(1)", priority=True),
        Binding("pageup", "scroll_by(-10)", priority=True),
        Binding("pagedown", "scroll_by(10)", priority=True),
    ]
    # The border, the keys, a question, a field and their margins.
    _LINES_ROUND_THE_BODY = 8

    def __init__(self, title: str) -> None:
        super().__init__(classes="" if is_unicode() else "ascii")
        self._title = title
        self._keys: Sequence[tuple[str, str]] = ()

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = showable(plain(self._title))
            with VerticalScroll(id="scroll"):
                yield Static(id="body")
            yield from self.below_the_body()
            yield Static(id="keys")

    def below_the_body(self) -> ComposeResult:
        yield from ()

    def on_mount(self) -> None:
        self.watch(self.query_one("#scroll"), "show_vertical_scrollbar", self._put_keys, init=False)

    def on_resize(self) -> None:
        self.query_one("#scroll").styles.max_height = max(1, self.size.height - self._LINES_ROUND_THE_BODY)

    def put(self, part: str, content: RenderableType) -> None:
        # In a Group, since Textual would turn a bare Text's colours into its own.
        self.query_one(f"#{part}", Static).update(Group(showable(content) if isinstance(content, Text) else content))

    def offer(self, keys: Sequence[tuple[str, str]]) -> None:
        self._keys = keys
        self._put_keys()

    def _put_keys(self) -> None:
        scrolls = self._keys and self.query_one("#scroll").show_vertical_scrollbar
        self.put("keys", keys_line([*self._keys, ("↑↓", "more")] if scrolls else self._keys))

    def action_scroll_by(self, lines: int) -> None:
        self.query_one("#scroll").scroll_relative(y=lines, animate=False, immediate=True)

    def action_close(self) -> None:
        self.dismiss()
