"""The list of keys."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from garrison.terminal.top.dialog import Dialog
from garrison.world.terms import SNOOZE_MINUTES

_KEYS = {
    "↑ ↓  k j": "Select a row; also PgUp, PgDn, Home and End",
    "tab": "Go to the next section; with Shift, to the one before",
    "enter": "Jump to the session's tmux pane, or inspect the orphan",
    "s": f"Snooze the row's alerts for {SNOOZE_MINUTES} minutes",
    "u": "Bring back every snoozed alert",
    "a": "Inspect all orphans, to stop them together",
    "$": "Show today's usage",
    "q": "Quit",
}
_LEGEND = """
A context bar is full at the session's handoff goal. CPU and Mem count
its whole process tree; 100% is one core, and ? is unknown. ↓3 beside
a section's name says that it has three more rows."""
_HOSTS_LEGEND = """
The load, and "all orphans", are those of the selected row's host.
FOG 2/5 says that two of five hosts are not being heard."""


class KeysDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark", "close")]

    def __init__(self, *, with_hosts: bool = False) -> None:
        super().__init__("Keys")
        self._legend = _LEGEND + _HOSTS_LEGEND * with_hosts

    def on_mount(self) -> None:
        lines = [Text.assemble((f"{key:<10}", "bold cyan"), does) for key, does in _KEYS.items()]
        self.put("body", Text("\n").join([*lines, Text(self._legend, "dim")]))
        self.offer([("esc", "close")])
