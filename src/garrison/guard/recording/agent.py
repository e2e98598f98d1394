"""Which of a hook's ancestors is the agent."""

from collections.abc import Sequence
from typing import NamedTuple

from garrison.processes.table import program_path
from garrison.processes.tree import system
from garrison.vendors.hooking import Event
from garrison.vendors.marks import agent_vendor, is_daemon


class Agent(NamedTuple):
    pid: int | None
    start: str | None
    boot: str
    shared: bool = False


def find_agent(event: Event, ancestors: Sequence[tuple[int, str]]) -> Agent:
    """The nearest that the vendor names or that bears its name. A launcher bears it too, but is further up."""
    for pid, start in ancestors:
        command_line = system.command_line(pid)
        program = program_path(command_line)
        vendor = event.vendor if pid == event.pid else agent_vendor(program)
        if vendor == event.vendor:
            return Agent(pid, start, system.boot(), is_daemon(vendor, command_line, program))
        # Whatever is above another vendor's agent has only started that one.
        if vendor:
            break
    return Agent(None, None, system.boot())
