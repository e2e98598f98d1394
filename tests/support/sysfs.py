"""A made-up /proc and /sys, laid out as the kernel documents them, and a sensor that reads it on a made-up clock."""

from datetime import UTC, datetime, timedelta

from garrison.sensors.load.sensor import LoadSensor

GIB = 1 << 30
START = datetime(2026, 1, 1, tzinfo=UTC)


def write(folder, files):
    """As the kernel does, with a line end."""
    for name, value in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(value if isinstance(value, bytes) else f"{value}\n".encode())
    return folder


class Machine:
    def __init__(self, root):
        self.root, self.seconds, self.sensor = root, 0.0, None
        self.ticks(0, 0)
        self.write({"proc/meminfo": f"MemTotal:       {31 << 20} kB\nMemFree: 4 kB\nMemAvailable:   {23 << 20} kB"})

    def write(self, files):
        write(self.root, files)

    def ticks(self, user, idle):
        """Documentation/filesystems/proc.rst"""
        self.write({"proc/stat": f"cpu  {user} 0 0 {idle} 0 0 0 0 0 0\ncpu0 1 0 0 1\ncpu1 1 0 0 1\nintr 7"})

    def card(self, address, vendor, device, driver, files=(), kind=0x030000):
        """Documentation/PCI/sysfs-pci.rst, and ABI/testing/sysfs-devices-power."""
        folder = self.root / "sys/devices/pci0000:00" / address
        identity = {"class": f"{kind:#08x}", "vendor": f"{vendor:#06x}", "device": f"{device:#06x}", "revision": "0xc8"}
        write(folder, {**identity, "power/control": "on", "power/runtime_status": "active", **dict(files)})
        if driver:
            (folder / "driver").symlink_to(f"../../../bus/pci/drivers/{driver}")
        listed = self.root / "sys/bus/pci/devices" / address
        listed.parent.mkdir(parents=True, exist_ok=True)
        listed.symlink_to(folder)
        return folder

    def start(self, patience_s=30):
        self.sensor = LoadSensor(self.root, patience_s=patience_s, clock=lambda: self.seconds)
        return self.sensor

    def sample(self, after_s=3):
        sensor = self.sensor or self.start()
        self.seconds += after_s
        return sensor.sample(START + timedelta(seconds=self.seconds))
