from contextlib import suppress

import psutil
import pytest

from garrison.processes.keeper_launch import adopt_orphans
from garrison.rehearsal.model import ScriptedModel
from tests.live.stage import Stage


def pytest_collection_modifyitems(items):
    # The CLIs keep their own time, so a run can lose a race that no test controls. The summary lists each second try.
    for item in items:
        if item.get_closest_marker("live"):
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture
def stage(home, repo, server):
    # Daemons and the commands of a killed agent then stay our descendants, to be seen and cleaned up.
    adopt_orphans(on=True)
    me = psutil.Process()
    before = set(me.children(recursive=True))
    with ScriptedModel() as model:
        yield Stage(home, repo, model, server)
    while started := set(me.children(recursive=True)) - before:
        for process in started:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(started, timeout=1)
