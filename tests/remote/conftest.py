import json
import os

import pytest

from tests.support.running import garrison
from tests.support.sshd import Network


@pytest.fixture
def network(tmp_path, monkeypatch, config, spawn):
    # The other machines' processes are really below the test, where this machine's Garrison would see them too.
    config.write_text(f"processes.root_pid = {spawn().pid}\n")
    with Network(tmp_path / "network") as network:
        monkeypatch.setenv("PATH", f"{network.bin}{os.pathsep}{os.environ['PATH']}")
        yield network


@pytest.fixture
def build(network):
    return network.machine("build")


@pytest.fixture
def configure(config):
    return lambda text: config.write_text(f"{config.read_text()}{text}\n")


def reported(*arguments, code=0):
    result = garrison(*arguments, "--json")
    assert (result.returncode, result.stderr) == (code, "")
    return json.loads(result.stdout)
