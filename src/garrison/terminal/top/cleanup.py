"""The two steps of stopping orphans. Nothing is stopped but by `y`, on an inspection that is on the screen."""

import asyncio
import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import ClassVar, TypeVar

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Label, Static

from garrison.base.errors import UserError
from garrison.monitor.source import Cleaner, Source, cleaner
from garrison.terminal import words
from garrison.terminal.load import size
from garrison.terminal.marks import place
from garrison.terminal.orphans import command
from garrison.terminal.printing import plain
from garrison.terminal.top.dialog import Dialog
from garrison.world.cleanup import UNIX_SOCKETS, Inspection, Member, Refusal, StopReport
from garrison.world.model import BackgroundProcess

T = TypeVar("T")
_UNIX = "unix"


class CleanupDialog(Dialog):
    DEFAULT_CSS = """
    CleanupDialog #question { margin-top: 1; }
    CleanupDialog #field { height: 1; }
    CleanupDialog Input, CleanupDialog Input:focus { height: 1; border: none; padding: 0; background: ansi_default; }
    CleanupDialog Input > .input--cursor { color: ansi_default; background: ansi_default; text-style: reverse; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "stop", priority=True),
        Binding("r", "inspect", priority=True),
        Binding("K", "keep", priority=True),
    ]

    def __init__(self, source: Source, orphans: Sequence[BackgroundProcess]) -> None:
        # An inspection is given bare pids, which on another host would name other processes.
        [host] = {orphan.host for orphan in orphans}
        super().__init__(("Orphan" if len(orphans) == 1 else f"{len(orphans)} orphans") + words.on(host))
        self._source, self._orphans, self._host = source, orphans, host
        self._ports: set[int] = set()
        self._inspection: Inspection | None = None
        self._expires = 0.0
        self._busy = False
        self._mistake = ""

    @cached_property
    def _cleaner(self) -> Cleaner:
        """First asked for inside `_do`, where a host that cannot be reached is a message."""
        return cleaner(self._source, self._host)

    def below_the_body(self) -> ComposeResult:
        yield Static(id="question")
        with Horizontal(id="field"):
            yield Label("Allow: ")
            yield Input(restrict=r"[0-9, unix]*", max_length=2000)

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False
        self.set_interval(1, self._ask)
        self.action_inspect()

    def action_inspect(self) -> None:
        pids = [orphan.pid for orphan in self._orphans]
        self._do("Inspecting. This stops nothing.", lambda: self._cleaner.inspect(pids, self._ports), self._inspected)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        ports = {_port_name(port): port for port in (*self._ports, *self._wanted_ports())}
        named = re.findall(r"\w+", event.value)
        if strangers := [name for name in named if name not in ports]:
            self._mistake, event.input.value = f"Nothing here listens on {', '.join(strangers)}. ", ""
            self._ask()
        elif named:
            self._ports |= {ports[name] for name in named}
            self.action_inspect()

    def action_stop(self) -> None:
        if self._inspection and (token := self._inspection.token) and self._seconds_left() > 0:
            self._do("Stopping: TERM, a grace period, then KILL.", lambda: self._cleaner.stop(token), self._stopped)

    def action_keep(self) -> None:
        if self._inspection and len(self._orphans) == 1:
            [orphan] = self._orphans
            undo = f"{command(self._host)} keep --undo {orphan.pid}"
            note = f"{orphan.program} is kept. `{undo}` makes it an orphan again."
            self._do("Keeping it.", lambda: self._cleaner.keep(orphan.pid), lambda _: self.dismiss(note))

    def action_close(self) -> None:
        # What a stop did must be seen.
        if not self._busy:
            self.dismiss()

    def _do(self, doing: str, work: Callable[[], T], then: Callable[[T], object]) -> None:
        async def run() -> None:
            try:
                result = await asyncio.to_thread(work)
            except UserError as error:
                self._finish(plain(str(error), "yellow"))
            else:
                then(result)
            finally:
                self._busy = False

        if not self._busy:
            self._busy, self._inspection, self._mistake = True, None, ""
            self._show_field(False)
            self.put("question", Text(doing, "bold"))
            self.offer([])
            self.run_worker(run())

    def _inspected(self, inspection: Inspection) -> None:
        self._inspection = inspection
        if inspection.expires_at:
            self._expires = time.monotonic() + (inspection.expires_at - self._source.world().now).total_seconds()
        unowned = Text("No running session owns what is listed here.", "dim")
        parts = [unowned, _processes(inspection)] if inspection.processes else []
        # First, so that a long list cannot push them out of sight.
        self.put("body", Group(*_refusals(inspection.refusals), *parts))
        self._show_field(bool(self._wanted_ports()))
        self._ask()

    def _ask(self) -> None:
        if self._inspection is None:
            return
        keys = [("r", "inspect again"), *[("K", "keep it")] * (len(self._orphans) == 1), ("esc", "leave")]
        if ports := self._wanted_ports():
            question = f"{self._mistake}To go on anyway, type what may be closed: {_listed(ports)}"
            keys.insert(0, ("enter", "allow"))
        elif self._inspection.token is None:
            question = "Refused. Nothing was stopped." + " Inspect the others one by one." * (len(self._orphans) > 1)
        elif (left := self._seconds_left()) > 0:
            count = sum(1 + len(process.children) for process in self._inspection.processes)
            what = "this process" if count == 1 else f"these {count} processes"
            question = f"Stop {what}{words.on(self._host)}? Good for {left}s."
            keys.insert(0, ("y", "stop"))
        else:
            question = "This inspection has expired. Nothing was stopped."
        self.put("question", plain(question, "bold"))
        self.offer(keys)

    def _stopped(self, report: StopReport) -> None:
        self.put("body", Group(*_refusals(report.refusals), *_outcomes(report)))
        said = f"{len(report.stopped)} stopped and seen to be gone." if report.stopped else "Nothing was stopped."
        said += f" {len(report.survivors)} still running." if report.survivors else ""
        self._finish(Text(said, "bold yellow" if report.survivors or report.refusals else "bold green"))

    def _finish(self, said: Text) -> None:
        self.put("question", said)
        self.offer([("esc", "close")])

    def _show_field(self, shown: bool) -> None:
        field = self.query_one(Input)
        self.query_one("#field").display, field.value = shown, ""
        self.set_focus(field if shown else None)

    def _wanted_ports(self) -> list[int]:
        refusals = self._inspection.refusals if self._inspection else ()
        if not all(refusal.ports for refusal in refusals):
            # Naming ports would not be enough.
            return []
        return sorted({port for refusal in refusals for port in refusal.ports} - self._ports)

    def _seconds_left(self) -> int:
        return int(self._expires - time.monotonic())


def _processes(inspection: Inspection) -> RenderableType:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for title in ("Process", "Pid", "Mem", "Listening on", "Left by"):
        table.add_column(title, justify="right" if title in ("Pid", "Mem") else "left", overflow="fold")
    for process in inspection.processes:
        origin = [plain(process.vendor or "unknown"), *([place(process.worktree)] if process.worktree else [])]
        table.add_row(plain(process.program, "bold"), *_facts(process), Text(" in ").join(origin))
        for child in process.children:
            table.add_row(plain(f"  {child.program}"), *_facts(child))
        for daemon in process.spared:
            table.add_row(plain(f"  {daemon.program} (shared; it stays)"), *_facts(daemon), style="dim")
    return table


def _facts(member: Member) -> tuple[str, str, Text]:
    memory = "?" if member.memory_bytes is None else size(member.memory_bytes)
    return str(member.pid), memory, plain(", ".join([*map(str, member.ports), *member.sockets]))


def _refusals(refusals: Sequence[Refusal]) -> Iterator[Text]:
    for refusal in refusals:
        yield plain(f"x Refused: {refusal.reason}", "yellow")
        # The advice for ports names a flag of the command, and here there is a field for them.
        if not refusal.ports:
            yield plain(refusal.advice, "dim")
    if refusals:
        yield Text()


def _outcomes(report: StopReport) -> Iterator[Text]:
    for member in report.survivors:
        yield plain(f"! {member.program} (pid {member.pid}) is still running", "bold red")
    if report.survivors:
        yield Text("A process that began after the inspection gets no signal. Inspect it anew.", "dim")
    for gone in report.stopped:
        yield plain(f"- {gone.program} (pid {gone.pid}) is gone" + (f", after {gone.signal}" if gone.signal else ""))


def _listed(ports: Sequence[int]) -> str:
    return ", ".join(map(_port_name, ports))


def _port_name(port: int) -> str:
    return _UNIX if port == UNIX_SOCKETS else str(port)
