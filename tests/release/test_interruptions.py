"""A release that is killed at any point can be finished or taken back."""

import signal
import subprocess
import sys

import psutil
import pytest

from tests.release.projects import LOGGED, checked, package, script
from tests.support.running import COMMAND, eventually

# Once, and the whole process group, git included, as when the machine goes down.
DIE = "if [ ! -e ~/died ]; then touch ~/died; kill -9 0; fi"
POINTS = {
    "test": "test",
    "build": "build",
    "pre-commit": "commit",
    "post-commit": "commit",
    "reference-transaction": "tag",
    "pre-push": "push",
    "post-receive": "push",
    "publish": "publish",
}
# Garrison, killed just before it puts its nth file in place: a bumped one, the checksums, or its record of a step.
DYING = """
import itertools, os, sys
from garrison.__main__ import main
last, count = int(sys.argv.pop(1)), itertools.count(1)
sys.addaudithook(lambda event, _: event == "os.rename" and next(count) == last and os.kill(os.getpid(), 9))
main()
"""
WRITES = 13


@pytest.fixture
def shop(new_shop):
    versions = {"package.json": package(), "version.yaml": "version: 1.0.0\n"}
    return new_shop({**versions, "garrison.toml": LOGGED, ".gitignore": "/dist\n"})


def interrupt(shop, point):
    """Returns how things stood before."""
    if point in ("test", "build", "publish"):
        shop.commit("Die", {"garrison.toml": LOGGED.replace(f"'echo {point}", f"'{DIE}; echo {point}")})
    elif point == "post-receive":
        script(shop.remote / "hooks" / point, DIE)
    elif point == "reference-transaction":
        shop.hook(point, f'if [ "$1" = committed ] && grep -q refs/tags; then {DIE}; fi')
    else:
        shop.hook(point, DIE)
    before = shop.state()
    done = shop.run("--push", start_new_session=True)
    assert (done.returncode, done.stderr.splitlines()[-1].split()[0]) == (-signal.SIGKILL, POINTS[point])
    if point == "pre-commit":
        assert "index.lock exists" in shop.refusal("--continue", code=1)
        (shop.root / ".git/index.lock").unlink()
    return before


def assert_finished(shop):
    shop.assert_pushed("v1.0.1", "package.json", "version.yaml")
    assert shop.git("log", "--format=%s").count("Release") == 1
    assert checked(shop.root / "dist") == ["app-1.0.1.txt"]
    assert shop.read("dist/app-1.0.1.txt") == package("1.0.1")


@pytest.mark.parametrize("point", POINTS)
def test_continue_finishes_it_and_repeats_no_finished_step(shop, home, point):
    interrupt(shop, point)
    assert shop.release("--continue")["published"]
    assert_finished(shop)
    assert (home / "log").read_text().split() == ["test", "build", "publish"]


@pytest.mark.parametrize("point", POINTS)
def test_abort_takes_it_back_unless_it_was_pushed(shop, point):
    before = interrupt(shop, point)
    assert shop.release("--abort")["status"] == "aborted"
    if point in ("post-receive", "publish"):
        assert (shop.git("tag"), shop.read("package.json")) == ("v1.0.1", package("1.0.1"))
    else:
        assert shop.state() == before
    assert not list((shop.root / ".git").rglob("release.json"))


# The first two come before there is a record, and one more than all must not kill.
@pytest.mark.parametrize("write", range(2, WRITES + 2))
def test_a_kill_at_every_write(shop, write):
    command = [sys.executable, "-B", "-c", DYING, str(write), "release", "--push", "-d", shop.root]
    code = subprocess.run(command, capture_output=True).returncode
    assert code == (-signal.SIGKILL if write <= WRITES else 0)
    if code:
        shop.release("--continue" if write > 2 else "--push")
    assert_finished(shop)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("point", ["build", "pre-commit"])
def test_a_signal_stops_what_runs_leaves_no_lock_and_says_how_to_go_on(shop, home, spawn, point, number):
    waiting = "if [ ! -e ~/pid ]; then sleep 600 & echo $! > ~/pid; wait; fi"
    if point == "build":
        shop.commit("Wait", {"garrison.toml": LOGGED.replace("'echo build", f"'{waiting}; echo build")})
    else:
        shop.hook(point, waiting)
    process = spawn(*COMMAND, "release", "--push", cwd=shop.root, stderr=subprocess.PIPE, text=True)
    sleeper = psutil.Process(int(eventually(lambda: (home / "pid").exists() and (home / "pid").read_text(), 300)))
    process.send_signal(number)
    assert "--continue" in process.communicate()[1]
    assert process.returncode == 130
    assert not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE
    shop.release("--continue")
    assert_finished(shop)


def test_an_open_release_allows_only_itself(shop):
    interrupt(shop, "build")
    assert "v1.0.1 is not finished" in shop.refusal(code=2)
    assert "is v1.0.1, not v1.1.0" in shop.refusal("--continue", "--bump", "minor", code=2)
    before = shop.state()
    planned = shop.release("--continue", "--dry-run")
    assert [step["step"] for step in planned["steps"] if step["done"]] == ["test", "bump"]
    assert shop.state() == before
    # The bump is made again where the user has taken it back.
    shop.git("restore", "package.json")
    shop.release("--continue", "--bump", "patch", "--push")
    assert_finished(shop)


def test_work_done_since_is_neither_released_nor_lost(shop):
    interrupt(shop, "build")
    edits = {"package.json": package("1.0.1", license="MIT"), "garrison.toml": "# rewritten\n", "new.js": "new"}
    shop.write(edits)
    assert "Changed since the release began: garrison.toml, package.json" in shop.refusal("--continue", code=1)
    assert "package.json" in shop.release("--abort")["warnings"][0]
    assert {name: shop.read(name) for name in edits} == edits
    assert shop.read("version.yaml") == "version: 1.0.0\n"


def test_a_push_that_is_rejected_later_leaves_the_work_done_since_in_place(shop):
    interrupt(shop, "pre-push")
    edits = {".gitignore": "/dist\n/more\n", "new.js": "new"}
    shop.write(edits)
    script(shop.remote / "hooks/pre-receive", "exit 1")
    assert shop.release("--continue", code=1)["failure"]["step"] == "push"
    assert {name: shop.read(name) for name in edits} == edits
    assert (shop.git("tag"), shop.read("package.json")) == ("", package())


def test_abort_deletes_nothing_in_dist_that_may_be_the_users(shop):
    interrupt(shop, "pre-push")
    shop.write({"dist/announcement.md": "mine"})
    assert "dist/announcement.md" in shop.release("--abort")["warnings"][0]
    (kept,) = (shop.root / ".git").rglob("set-aside-*/dist/*")
    assert kept.read_text() == "mine"


def test_abort_removes_no_commit_that_others_follow(shop):
    interrupt(shop, "pre-push")
    shop.commit("Go on", {"new.js": ""})
    assert "stays, since others follow it" in shop.release("--abort")["warnings"][0]
    assert (shop.git("log", "-1", "--format=%s"), shop.git("tag"), shop.git("status", "-s")) == ("Go on", "", "")


def test_a_damaged_record_is_named(shop):
    interrupt(shop, "test")
    (record,) = (shop.root / ".git").rglob("release.json")
    record.write_text('{"format": 2}')
    assert str(record) in shop.refusal("--continue", code=2)
