import os
import shutil
from functools import partial

import pytest

from tests.release.projects import Shop
from tests.support.running import TOOLS, require

SYSTEM_PROGRAMS = "git sh sha256sum cat cp mkdir rm sleep grep touch env cc as ld gzip"
# Newer gits do their upkeep in the background, where it would race with a test's look at the files.
GIT_CONFIG = """[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[maintenance]
auto = false
[receive]
autogc = false
"""


@pytest.fixture(autouse=True)
def programs(home, monkeypatch):
    """The only folder on PATH, so that no result depends on the toolchains of whoever runs the tests."""
    folder = home.parent / "bin"
    folder.mkdir()
    for name in SYSTEM_PROGRAMS.split():
        if found := shutil.which(name):
            (folder / name).symlink_to(found)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (home / ".gitconfig").write_text(GIT_CONFIG)
    return folder


@pytest.fixture
def toolchains(programs, monkeypatch, tmp_path_factory):
    folders = [require(TOOLS / "toolchains/bin"), require(TOOLS / "conda/bin"), programs]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    # Shared, so that Go's runtime is compiled once.
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go-cache"))
    monkeypatch.setenv("CGO_ENABLED", "0")
    for name in ("UV_OFFLINE", "CARGO_NET_OFFLINE", "npm_config_offline"):
        monkeypatch.setenv(name, "true")
    monkeypatch.setenv("npm_config_update_notifier", "false")


@pytest.fixture
def new_shop(home):
    return partial(Shop, home)
