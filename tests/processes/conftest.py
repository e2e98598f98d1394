import os
from itertools import count

import pytest

from garrison.processes.confinement import Level, probe
from garrison.processes.keeping import Kept
from tests.support.running import TOOLS, require


@pytest.fixture
def keep(home):
    """Keep a shell script, or a command given as a list, in the home folder. Its output goes to `out`."""
    started, numbers = [], count()

    def keep(command, **options):
        defaults = {"cwd": home, "environ": os.environ, "stdin": None, "stdout": home / "out", "stderr": home / "out"}
        # Long enough that a test which waits for it by mistake is noticed.
        defaults |= {"record": home / f"record{next(numbers)}", "grace_s": 60}
        started.append(Kept(["sh", "-c", command] if isinstance(command, str) else command, **defaults | options))
        return started[-1]

    yield keep
    for kept in started:
        kept.stop()
        kept.wait()


@pytest.fixture
def bwrap(monkeypatch):
    program = require(TOOLS / "conda/bin/bwrap")
    monkeypatch.setenv("PATH", f"{program.parent}:/usr/bin:/bin")
    return program


@pytest.fixture(params=[Level.BUBBLEWRAP, Level.NAMESPACES, Level.LANDLOCK])
def level(request, bwrap):
    found = probe([request.param])
    # Only the kernel's refusal is an excuse. A level that starts and then confines badly is a fault of ours.
    excuses = ("bwrap: No permission", "bwrap: Creating new", "uid map", "unshare:", "/proc", "landlock_create_ruleset")
    if found.refusals and any(excuse in found.refusals[0] for excuse in excuses):
        pytest.skip(found.refusals[0])
    assert found == (request.param, ())
    return request.param
