"""The view: it redraws when the source has news and once a second, and turns keys into wishes."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import ScreenResume, ScreenSuspend
from textual.message import Message
from textual.screen import Screen

from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.monitor.loop import polling
from garrison.monitor.source import Source
from garrison.terminal.printing import plain
from garrison.terminal.top.canvas import Canvas
from garrison.terminal.top.cleanup import CleanupDialog
from garrison.terminal.top.cursor import Cursor
from garrison.terminal.top.frame import MARGIN, Frame
from garrison.terminal.top.keys import KeysDialog
from garrison.terminal.top.rows import Section, host_of
from garrison.terminal.top.sections import orphans_on, sections
from garrison.terminal.whole_screen import WholeScreen
from garrison.world.model import BackgroundProcess
from garrison.world.terms import SNOOZE_MINUTES, Silence

_PAGE, _ALL_THE_WAY = 10, 1_000_000
# After a redraw, news waits this many times as long as that took. A large fleet has news at every poll.
_REST = 8


class News(Message):
    pass


class Fleet(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("pageup", f"move(-{_PAGE})"),
        Binding("pagedown", f"move({_PAGE})"),
        Binding("home,g", f"move(-{_ALL_THE_WAY})"),
        Binding("end,G", f"move({_ALL_THE_WAY})"),
        Binding("tab", "leap(1)"),
        Binding("shift+tab", "leap(-1)"),
        Binding("enter", "open"),
        Binding("s", "snooze"),
        Binding("u", "unsnooze"),
        Binding("a", "inspect_all"),
        Binding("dollar_sign", "usage"),
        Binding("question_mark", "keys"),
        Binding("escape", "move(0)"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, source: Source, settings: Settings | None = None) -> None:
        super().__init__()
        self._source, self._settings, self._world = source, settings, source.world()
        self._canvas, self._cursor = Canvas(), Cursor()
        self._note: Text | None = None
        self._jumped_to = ""
        self._sections: Sequence[Section] = ()
        self._rested_at = 0.0

    def compose(self) -> ComposeResult:
        self._frame = Frame(self.app.console)
        yield self._canvas

    def on_mount(self) -> None:
        self.set_interval(1, self._redraw)

    @on(Canvas.Resized)
    @on(ScreenResume)
    @on(ScreenSuspend)
    def _redraw(self) -> None:
        if self._canvas.size.area and self.app.screen_stack:
            began_s = time.thread_time()
            self._world = self._source.world()
            self._sections = sections(self._world, self._canvas.size.width - MARGIN - 1)
            self._cursor.follow(self._sections)
            self._draw()
            self._rested_at = time.monotonic() + _REST * (time.thread_time() - began_s)

    def on_news(self) -> None:
        # What is passed over is drawn within a second anyway.
        if time.monotonic() >= self._rested_at:
            self._redraw()

    def action_move(self, step: int) -> None:
        if step:
            self._cursor.move(step)
        self._say(None)

    def action_leap(self, step: int) -> None:
        self._cursor.leap(step)
        self._say(None)

    def action_open(self) -> None:
        row = self._cursor.row
        if row and row.orphan:
            self._inspect([row.orphan])
        elif row and row.sessions:
            # A contest has several sessions, and each press goes to the next.
            after = row.sessions.index(self._jumped_to) + 1 if self._jumped_to in row.sessions else 0
            session = self._jumped_to = row.sessions[after % len(row.sessions)]
            self._wish(lambda: self._source.jump(session))
        elif row and row.unfolds:
            self._say(row.detail[1])
        elif row:
            self._say("This row has no session to jump to.")

    def action_snooze(self) -> None:
        if row := self._cursor.row:
            done = f"Snoozed for {SNOOZE_MINUTES} min; u undoes it." if row.alerts else "This row has no alert."
            self._silence(row.alerts, Silence.SNOOZED, done)

    def action_unsnooze(self) -> None:
        snoozed = [alert.id for alert in self._world.silenced_alerts if alert.silence is Silence.SNOOZED]
        self._silence(snoozed, None, "Snoozed alerts are shown again." if snoozed else "No alert is snoozed.")

    def action_inspect_all(self) -> None:
        host = host_of(self._cursor.row)
        if found := orphans_on(self._world, host):
            self._inspect(found)
        else:
            self._say(f"There are no orphans on {host}." if self._world.hosts else "There are no orphans.")

    def action_usage(self) -> None:
        # Here, so that the view starts no later for it.
        from garrison.monitor.history import history_of
        from garrison.terminal.top.spending import UsageDialog

        if history := history_of(self._source, self._settings):
            self.app.push_screen(UsageDialog(history))

    def action_keys(self) -> None:
        self.app.push_screen(KeysDialog(with_hosts=bool(self._world.hosts)))

    def _inspect(self, processes: Sequence[BackgroundProcess]) -> None:
        self.app.push_screen(CleanupDialog(self._source, processes), self._say)

    def _silence(self, alerts: Sequence[str], silence: Silence | None, done: str) -> None:
        def wish() -> str:
            for alert in alerts:
                self._source.silence(alert, silence, SNOOZE_MINUTES)
            return done

        self._wish(wish)

    def _wish(self, wish: Callable[[], str]) -> None:
        """On a thread, since it may have to wait for a poll or for tmux."""

        async def run() -> None:
            try:
                self._note = plain(await asyncio.to_thread(wish), "bold")
            except UserError as error:
                self._note = plain(str(error), "yellow")
            self._redraw()

        self.run_worker(run())

    def _say(self, note: str | None) -> None:
        self._note = plain(note, "bold") if note else None
        self._draw()

    def _draw(self) -> None:
        lines = self._frame.lines(self._world, self._sections, self._cursor.row, self._note, self._canvas.size)
        self._canvas.draw(lines if self.app.screen is self else self._frame.behind_a_dialog(lines))


class Top(WholeScreen):
    def __init__(self, source: Source, settings: Settings | None = None) -> None:
        """With no `settings`, the user's usage is not read."""
        super().__init__()
        self._source, self._fleet = source, Fleet(source, settings)

    def get_default_screen(self) -> Fleet:
        return self._fleet

    def show(self) -> None:
        with polling(self._source, lambda: self._fleet.is_running and self._fleet.post_message(News())):
            super().show()
