"""The load, under the sections: that of the machine which the selected row is on."""

from typing import NamedTuple

from rich.console import Console, RenderableType
from rich.text import Text

from garrison.terminal import host_load
from garrison.terminal.load import load_box, note_box, row_count
from garrison.world.model import World
from garrison.world.terms import LOCAL_HOST, Link


class LoadPanel(NamedTuple):
    console: Console
    world: World
    host: str

    def height(self, *, compact: bool) -> int:
        """That of the machine with the most devices, so that moving the selection moves nothing else."""
        loads = (self.world.load, *(host.load for host in self.world.hosts))
        return max(row_count(load, compact=compact) for load in loads)

    def caption(self) -> str:
        """Empty if there is only this machine."""
        remote = next((host for host in self.world.hosts if host.name == self.host), None)
        return host_load.title(remote, self.world.now) if remote else LOCAL_HOST * bool(self.world.hosts)

    def lines(self, width: int, *, compact: bool) -> list[Text]:
        """If compact, the caption is left to the caller."""
        box = self._box(width, compact=compact)
        lines = self.console.render_lines(box, self.console.options.update(width=width, height=None))
        return [Text.assemble(*((part.text, part.style or "") for part in line)) for line in lines]

    def _box(self, width: int, *, compact: bool) -> RenderableType:
        title = f"Load: {self.caption()}" if self.world.hosts and not compact else None
        remote = next((host for host in self.world.hosts if host.name == self.host), None)
        if remote and remote.link is not Link.CONNECTED:
            fog = host_load.fog_lines(remote, self.world.now)
            return note_box(fog, width, compact=compact, title=title, most_lines=self.height(compact=compact))
        return load_box(remote.load if remote else self.world.load, width, compact=compact, title=title)
