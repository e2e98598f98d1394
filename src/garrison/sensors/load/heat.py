"""Find the processor's own thermometers among the machine's."""

from pathlib import Path

from garrison.sensors.load import kernel

# For each driver, the labels to prefer. Some AMD chips add an offset to Tctl, for the sake of the fans.
_LABELS = {
    "coretemp": ("Package id", "Core"),
    "k10temp": ("Tdie", "Tctl", ""),
    "zenpower": ("Tdie", "Tctl"),
}
# Not `acpitz`, which may be anywhere on the board, and is often a constant.
_ZONES = ("x86_pkg_temp", "cpu", "soc")


def thermometers(root: Path) -> list[Path]:
    """Reads names and labels only, since another chip's reading could wake a GPU or a disk."""
    inputs = [path for chip in kernel.entries(root / "sys/class/hwmon") for path in _of_chip(chip)]
    return inputs or _zones(root)


def _of_chip(chip: Path) -> list[Path]:
    wanted = _LABELS.get(kernel.text(chip / "name"))
    if wanted is None:
        return []
    inputs = [path for path in kernel.entries(chip, "temp") if path.name.endswith("_input")]
    labels = {path: kernel.text(path.with_name(path.name.replace("_input", "_label"))) for path in inputs}
    for prefix in wanted:
        if found := [path for path, label in labels.items() if label.startswith(prefix)]:
            return found
    return []


def _zones(root: Path) -> list[Path]:
    kinds = {zone: kernel.text(zone / "type") for zone in kernel.entries(root / "sys/class/thermal", "thermal_zone")}
    for word in _ZONES:
        if found := [zone / "temp" for zone, kind in kinds.items() if word in kind.lower()]:
            return found
    return []
