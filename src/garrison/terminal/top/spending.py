"""Today's usage, as `garrison usage` prints it. As on the usage page, transcripts are scanned only while it is open."""

import asyncio
from datetime import datetime
from typing import ClassVar

from rich.console import Console
from rich.text import Text
from textual.binding import Binding, BindingType

from garrison.base.errors import UserError
from garrison.terminal.printing import plain
from garrison.terminal.top.dialog import Dialog
from garrison.terminal.usage import report_parts
from garrison.usage.background import History, ScanState
from garrison.usage.query import Query
from garrison.usage.scanning import Scan

_LOOK_EVERY_S = 0.2
# Of the box: its border, its padding and a scroll bar.
_FRAME_CELLS = 5


class UsageDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("dollar_sign", "close")]

    def __init__(self, history: History) -> None:
        super().__init__("Usage today, on this machine")
        self._history = history

    def on_mount(self) -> None:
        self.offer([("esc", "close")])
        self.run_worker(self._read())

    def on_unmount(self) -> None:
        self._history.stop_scan()

    async def _read(self) -> None:
        self._history.start_scan()
        while (scan := self._history.scan_state()).running:
            share = f": {scan.done_bytes / scan.total_bytes:.0%}" if scan.total_bytes else ""
            self.put("body", Text(f"Reading the transcripts{share}", "dim"))
            await asyncio.sleep(_LOOK_EVERY_S)
        width = min(self.app.size.width, 80) - _FRAME_CELLS
        self.put("body", await asyncio.to_thread(today, self._history, scan, Console(width=width)))


def today(history: History, scan: ScanState, console: Console) -> Text:
    """After a failed scan there are no figures, since the index could be short of any amount."""
    if scan.failure:
        return plain(scan.failure, "yellow")
    try:
        with history.open() as usage:
            report = usage.report(Query(by="vendor", since=datetime.now().astimezone().date()))
    except UserError as error:
        return plain(str(error), "yellow")
    if not (report.rows or scan.problems):
        return Text("Nothing was used today. `garrison usage` shows the other days.")
    parts = report_parts(report, Scan(problems=scan.problems, bad_lines=scan.bad_lines), console)
    return Text("\n").join(part for part in parts if isinstance(part, Text))
