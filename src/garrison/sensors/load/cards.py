"""The graphics cards on the PCI bus. All that is read here the kernel remembers, so none of it wakes a card."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from garrison.sensors.load import kernel

AMD, INTEL, NVIDIA = 0x1002, 0x8086, 0x10DE
# Other makers' adapters are a server's console or a virtual machine's screen.
_MAKERS = {AMD: "AMD", INTEL: "Intel", NVIDIA: "NVIDIA"}
_DISPLAY_CLASS, _ACCELERATOR_CLASS = 0x03, 0x12
_PCI_IDS = ("usr/share/hwdata/pci.ids", "usr/share/misc/pci.ids", "usr/share/pci.ids")
_MAX_LIST_BYTES = 8 << 20


@dataclass(frozen=True)
class Card:
    # Named for its address, such as 0000:03:00.0.
    path: Path
    vendor: int
    device: int
    driver: str | None

    def asleep(self) -> bool:
        return kernel.text(self.path / "power/runtime_status") in ("suspended", "suspending")

    def could_sleep(self) -> bool:
        """Whether the kernel would power it down, if nobody used it."""
        if kernel.text(self.path / "power/control") != "auto":
            return False
        outputs = (output for node in self.nodes() for output in kernel.entries(node, f"{node.name}-"))
        lit = any(kernel.text(at / "enabled") == "enabled" and kernel.text(at / "dpms") != "Off" for at in outputs)
        return not lit and kernel.text(self.path / "power/runtime_status") == "active"

    def nodes(self) -> list[Path]:
        return kernel.entries(self.path / "drm", "card")

    def thermometers(self, channel: int) -> list[Path]:
        return [chip / f"temp{channel}_input" for chip in kernel.entries(self.path / "hwmon")]


def cards(root: Path) -> list[Card]:
    found = []
    for path in kernel.entries(root / "sys/bus/pci/devices"):
        kind = (kernel.number(path / "class", 16) or 0) >> 16
        # A virtual function is a slice of a card that is listed already.
        if kind not in (_DISPLAY_CLASS, _ACCELERATOR_CLASS) or os.path.lexists(path / "physfn"):
            continue
        vendor, device, driver = kernel.number(path / "vendor", 16), kernel.number(path / "device", 16), _driver(path)
        # AMD's compute cards call themselves accelerators, but so do neural engines.
        if vendor in _MAKERS and device is not None and (kind == _DISPLAY_CLASS or driver == "amdgpu"):
            found.append(Card(path, vendor, device, driver))
    return found


def name(root: Path, card: Card) -> str:
    maker = _MAKERS[card.vendor]
    model = (_amd_name(root, card) if card.vendor == AMD else None) or _listed_name(root, card)
    if not model:
        return f"{maker} GPU {card.vendor:04x}:{card.device:04x}"
    return model if model.startswith(maker) else f"{maker} {model}"


def _driver(path: Path) -> str | None:
    try:
        return os.path.basename(os.readlink(path / "driver"))
    except OSError:
        return None


def _amd_name(root: Path, card: Card) -> str | None:
    """One chip is sold under several names, which libdrm's list tells apart by revision."""
    if (revision := kernel.number(card.path / "revision", 16)) is None:
        return None
    listing = kernel.text(root / "usr/share/libdrm/amdgpu.ids", _MAX_LIST_BYTES)
    line = re.search(rf"^{card.device:04X},\s*{revision:02X},\s*(.*\S)", listing, re.MULTILINE)
    return line[1] if line else None


def _listed_name(root: Path, card: Card) -> str | None:
    listing = next(filter(None, (kernel.data(root / path, _MAX_LIST_BYTES) for path in _PCI_IDS)), b"")
    # A vendor's line, then lines that are indented or comments, up to the device's.
    line = re.search(rb"\n%04x  .*\n(?:[\t#].*\n)*?\t%04x  (.*)" % (card.vendor, card.device), b"\n" + listing)
    if line is None:
        return None
    # The chip's code name, and in brackets what it is sold as.
    described = line[1].decode(errors="replace").strip()
    return described.rpartition("[")[2].removesuffix("]")
