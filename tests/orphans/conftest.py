import sys
from contextlib import ExitStack, suppress
from datetime import timedelta

import psutil
import pytest

from garrison.monitor.live import Monitor
from garrison.monitor.settings import user_settings
from garrison.processes.keeper_launch import adopt_orphans
from garrison.sensors import descendants
from tests.monitor.conftest import watch  # noqa: F401 - a fixture
from tests.orphans.yard import Yard


@pytest.fixture
def yard(home, repo, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("only Linux lets a test adopt the processes that it double-forks")
    for name in ("SCAN_EVERY", "MEASURE_EVERY", "PORTS_EVERY"):
        monkeypatch.setattr(descendants, name, timedelta(0))
    monkeypatch.setattr(descendants, "SHARE_OF_CORE", float("inf"))
    adopt_orphans(on=True)
    me = psutil.Process()
    before = set(me.children(recursive=True))
    yield Yard(home, repo)
    while started := set(me.children(recursive=True)) - before:
        for process in started:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(started, timeout=0.1)
    adopt_orphans(on=False)


@pytest.fixture
def cleanup():
    """Each call is a new Garrison, as each command is."""
    with ExitStack() as monitors:
        yield lambda: monitors.enter_context(Monitor(user_settings(), with_load=False)).cleanup()
