"""Make a command's world read-only, by the best means that this kernel offers."""

from garrison.processes.confinement.levels import Level, confined
from garrison.processes.confinement.probing import Probe, probe
from garrison.processes.confinement.walls import Walls

__all__ = ["Level", "Probe", "Walls", "confined", "probe"]
