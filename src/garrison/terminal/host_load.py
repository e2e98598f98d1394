"""The load box of one machine among several."""

from datetime import datetime

from rich.console import RenderableType
from rich.text import Text

from garrison.terminal import hosts
from garrison.terminal.load import load_box, note_box
from garrison.world.model import Host
from garrison.world.terms import Link


def title(host: Host, now: datetime) -> str:
    """Figures never appear without their age, since those of a batch are not the present ones."""
    if host.link is Link.CONNECTED:
        return f"{host.name} ({host.mode}, {hosts.condition(host, now)})"
    return f"{host.name} ({host.mode})"


def fog_lines(host: Host, now: datetime) -> list[Text]:
    """What stands in place of the figures of a host that is not heard."""
    return [Text(f"~ {hosts.condition(host, now)}", "bold yellow"), *hosts.trouble(host, now)]


def host_box(host: Host, now: datetime, width: int, *, compact: bool = False) -> RenderableType:
    if host.link is Link.CONNECTED:
        return load_box(host.load, width, compact=compact, title=title(host, now))
    return note_box(fog_lines(host, now), width, compact=compact, title=title(host, now))
