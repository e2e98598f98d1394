"""What the views that take over the terminal have in common."""

import asyncio
import signal
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.worker import WorkerFailed


class WholeScreen(App[None]):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", priority=True),
        Binding("ctrl+l", "repaint", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    def __init__(self) -> None:
        # The terminal's own colours, so that it suits a light theme as well as a dark one.
        super().__init__(ansi_color=True)
        self._bug: BaseException | None = None

    def on_mount(self) -> None:
        # Or `kill` would leave the terminal raw.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
        self.app_resume_signal.subscribe(self, lambda _: self.action_repaint())

    def action_repaint(self) -> None:
        self.screen.refresh()

    def show(self) -> None:
        # With the mouse left to the terminal, a path or a command can be copied.
        self.run(mouse=False)
        if self._bug:
            raise self._bug

    def _handle_exception(self, error: Exception) -> None:
        # Textual would print a traceback with every local variable. The command logs it without them.
        self._bug = error.error if isinstance(error, WorkerFailed) else error
        self.exit()
