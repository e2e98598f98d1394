"""NVIDIA's cards, through NVML. The library is opened for all of them at once."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from garrison.base import log
from garrison.world.load import Gpu, Pool

_RETRY_S = 60


def offered(root: Path) -> bool:
    """Whether there may be a card that is not on the PCI bus, as under WSL and some sandboxes."""
    return any(os.path.exists(root / node) for node in ("dev/nvidiactl", "dev/dxg"))


class Nvidia:
    def __init__(self, blanks: Mapping[str, Gpu], clock: Callable[[], float]) -> None:
        """`blanks` are the cards on the bus, by address. Any that NVML does not answer for stays unknown."""
        self._blanks, self._clock = blanks, clock
        self._nvml: Any = None
        self._retry_at = clock()

    def read(self) -> list[Gpu]:
        gpus = dict(self._blanks)
        if self._open():
            nvml = self._nvml
            count = self._ask(nvml.nvmlDeviceGetCount)
            for index in range(count or 0):
                if (handle := self._ask(nvml.nvmlDeviceGetHandleByIndex, index)) is not None:
                    pci = self._ask(nvml.nvmlDeviceGetPciInfo, handle)
                    address = f"{pci.domain:04x}:{pci.bus:02x}:{pci.device:02x}.0" if pci else str(index)
                    gpus[address] = self._gpu(handle, gpus.get(address, Gpu()))
            if count is None:
                # The driver was unloaded or replaced.
                self.release()
        return list(gpus.values())

    def release(self) -> None:
        if self._nvml:
            self._ask(self._nvml.nvmlShutdown)
            self._nvml = None

    def _open(self) -> bool:
        if self._nvml is None and self._clock() >= self._retry_at:
            import pynvml  # type: ignore[import-untyped]

            try:
                pynvml.nvmlInit()
                self._nvml = pynvml
            except pynvml.NVMLError as error:
                log.debug(f"NVML did not start: error {error.value}")
                self._retry_at = self._clock() + _RETRY_S
        return self._nvml is not None

    def _gpu(self, handle: object, blank: Gpu) -> Gpu:
        nvml = self._nvml
        use = self._ask(nvml.nvmlDeviceGetUtilizationRates, handle)
        heat = self._ask(nvml.nvmlDeviceGetTemperature, handle, nvml.NVML_TEMPERATURE_GPU)
        # The older call counts what the driver reserves as used, which nvidia-smi does not.
        memory = self._ask(nvml.nvmlDeviceGetMemoryInfo, handle, nvml.nvmlMemory_v2)
        memory = memory or self._ask(nvml.nvmlDeviceGetMemoryInfo, handle)
        return replace(
            blank,
            name=self._ask(nvml.nvmlDeviceGetName, handle) or blank.name,
            percent=float(use.gpu) if use and use.gpu <= 100 else None,
            temperature_c=float(heat) if heat else None,
            vram=Pool(used_bytes=memory.used, total_bytes=memory.total) if memory else Pool(),
        )

    def _ask(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Each figure can be unsupported by itself. Some drivers under WSL give a name that is not text."""
        try:
            return function(*arguments)
        except (self._nvml.NVMLError, UnicodeDecodeError):
            return None
