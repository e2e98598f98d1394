"""What can be wrong with a host, each through a real sshd, and each explained."""

import json
import shlex
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta

import msgspec
import psutil
import pytest

from garrison import __version__
from garrison.base.config import Settings, with_repository
from garrison.base.errors import UserError
from garrison.monitor.remote import follower as followers
from garrison.monitor.remote.fleet import await_batches, following
from garrison.monitor.remote.follower import backoff_s
from garrison.monitor.remote.wishes import Keep
from garrison.monitor.settings import user_settings
from garrison.sensors.remote import connection
from garrison.sensors.remote.wire import MAX_LINE_BYTES
from tests.remote.conftest import reported
from tests.support.running import eventually, garrison
from tests.support.sshd import script
from tests.support.writers import Claude

FILTER = """\
import os, re, sys
from datetime import datetime, timedelta

def shifted(line, seconds):
    move = lambda found: (datetime.fromisoformat(found[0]) + timedelta(seconds=seconds)).isoformat()
    return re.sub(r'\\d{{4}}-\\d\\d-\\d\\dT[^"]+', move, line)

for line in sys.stdin:
    sys.stdout.write({change})
    sys.stdout.flush()
"""


@pytest.fixture
def session(build):
    session = Claude(build.home, "/srv/shop")
    session.prompt()
    session.call("read", tokens=41_000)
    return session


def tamper(machine, change):
    """Have each `line` of its Garrison replaced by that Python expression."""
    (machine.home / "filter.py").write_text(FILTER.format(change=change))
    python = shlex.quote(sys.executable)
    script(machine.garrison, f'{python} -m garrison "$@" | {python} {machine.home}/filter.py')


def host_of(follower):
    return follower.part(datetime.now(UTC)).hosts[0]


def read():
    """A batch's first reading, without the wait for its rates."""
    with following(user_settings(), ["build"], once=True) as (follower,):
        eventually(lambda: host_of(follower).link != "connecting", 40)
        await_batches([follower], time.monotonic())
        part = follower.part(datetime.now(UTC))
    return json.loads(msgspec.json.encode(part.hosts[0])), [session.context_tokens for session in part.sessions]


def explained():
    host, sessions = read()
    assert (host["link"], host["weather"], host["load"], sessions) == ("lost", "fog", None, [])
    return f"{host['problem']} {host['advice']}"


def test_a_missing_garrison_and_one_that_is_somewhere_else(build, session, config):
    elsewhere, plain = build.garrison.rename(build.home / "my garrison"), config.read_text()
    assert "not on the PATH of build, nor in ~/.local/bin" in explained()
    assert "[remote.commands]" in garrison("status", "--host", "build").stdout
    config.write_text(f'{plain}remote.commands.build = "~/garrison"')
    assert "The command that is set for build cannot be run" in explained()
    config.write_text(f"{plain}remote.commands.build = \"~/'{elsewhere.name}'\"")
    assert read()[1] == [41_000]


def test_what_ssh_refuses(network, build, monkeypatch):
    build.cable.state = "cut"
    assert explained().startswith("build cannot be reached (")
    build.cable.state = "whole"
    build.authorized.write_text("")
    assert "refused the login" in explained()
    network.known_hosts.write_text("")
    assert "Run `ssh build` once" in explained()
    monkeypatch.setenv("PATH", "")
    assert "Install OpenSSH" in explained()


def test_a_mistake_in_its_settings_and_a_login_that_ends(build):
    (build.home / ".config/garrison").mkdir(parents=True)
    (build.home / ".config/garrison/config.toml").write_text("server.prot = 1")
    assert "Did you mean server.port? See to that on build." in explained()
    (build.home / ".bashrc").write_text("printf 'go \\033[2Jaway' >&2; exit 1")
    assert "ended before Garrison started (go \\x1b[2Jaway)" in explained()


def test_other_versions(build, session):
    tamper(build, f'line.replace(\'"{__version__}"\', \'"99.0"\').replace(\'"Tick",{{\', \'"Tick",{{"new":1,\')')
    host, sessions = read()
    assert (host["version"], sessions) == ("99.0", [41_000])
    assert host["notes"] == [f"It runs Garrison 99.0, and this is {__version__}. The two work together."]
    tamper(build, "line.replace('ModelUsed', 'SomethingNew')")
    host, sessions = read()
    assert (sessions, "1 line that this version cannot read" in host["notes"][0]) == ([41_000], True)
    tamper(build, "line.replace('\"protocol\":1', '\"protocol\":2')")
    assert "Upgrade Garrison on this machine." in explained()
    script(build.garrison, f"exec {shlex.quote(sys.executable)} -m garrison unheard-of")
    assert "too old to be watched" in explained()


def test_banners_are_ignored(network, tmp_path):
    (tmp_path / "banner").write_text("Authorised use only\n" * 2_000)
    build = network.machine("build", sshd_config=f"Banner {tmp_path}/banner")
    Claude(build.home, "/srv/shop").finish(tokens=41_000)
    (build.home / ".bashrc").write_text("echo Welcome; printf '\\377\\r\\n[\"Tick\", {}] and no line end'")
    host, sessions = read()
    assert (host["notes"], sessions) == (
        ["Its login prints 3 lines before Garrison starts. That is ignored."],
        [41_000],
    )


@pytest.mark.parametrize("seconds", [7_200, -7_200])
def test_a_skewed_clock_is_corrected(build, session, seconds):
    tamper(build, f"shifted(line, {seconds})")
    world = reported("status", "--host", "build")
    (host,), (shown,) = world["hosts"], world["sessions"]
    assert abs(host["skew_s"] - seconds) <= 2
    assert ("s ahead" if seconds > 0 else "s behind") in host["notes"][0]
    assert shown["activity"] == "working"
    assert abs(datetime.fromisoformat(shown["last_record_at"]) - datetime.now(UTC)) < timedelta(minutes=1)


@pytest.mark.parametrize("seconds", [600, -600])
def test_a_clock_that_is_set_is_measured_again(build, session, seconds):
    tamper(build, f"shifted(line, {seconds} * os.path.exists('set'))")
    with following(Settings(), ["build"]) as (follower,):
        eventually(lambda: host_of(follower).skew_s == 0, 40)
        (build.home / "set").touch()
        assert "clock" in eventually(lambda: host_of(follower).problem, 40)
        assert abs(eventually(lambda: host_of(follower).skew_s, 40) - seconds) <= 2


@pytest.mark.parametrize(
    ("noise", "note"),
    [
        ("'{not json'", "that Garrison did not write"),
        ("'[\"Tick\",' + '[' * 100_000", "that Garrison did not write"),
        (f"'x' * {MAX_LINE_BYTES + 1}", "of more than 8 MB"),
    ],
    ids=["malformed", "nested", "oversized"],
)
def test_a_stray_line_is_skipped_but_a_damaged_one_is_never_passed_over(build, session, noise, note):
    tamper(build, f"{noise} + '\\n' + line if 'ContextMeasured' in line else line")
    host, sessions = read()
    assert (sessions, host["notes"][0].startswith(f"Skipped 1 line {note}")) == ([41_000], True)
    tamper(build, f"{noise} + line if 'ContextMeasured' in line else line")
    assert "was damaged, or too long to read" in explained()


def test_a_host_that_hangs_costs_the_status_line_only_that_host(build):
    build.cable.state = "frozen"
    line = garrison("status", "--line", "--host", "build").stdout
    assert line.startswith("? ")
    assert "1 host lost" in line


def test_a_link_that_freezes_is_given_up_and_a_wish_on_it_says_so(build, monkeypatch):
    with following(Settings(), ["build"]) as (follower,):
        eventually(lambda: host_of(follower).link == "connected", 40)
        build.cable.state = "frozen"
        threading.Timer(0.3, monkeypatch.setattr, (connection, "LOST_AFTER", timedelta())).start()
        with pytest.raises(UserError, match=r"fallen silent\. It had been asked"):
            follower.ask(Keep(1))
        with pytest.raises(UserError, match="nothing was done"):
            follower.ask(Keep(1))
        assert "fallen silent" in eventually(lambda: host_of(follower).problem)


def test_a_long_first_reading_is_compressed_and_is_taken_however_late(build, session):
    tamper(build, "shifted(line, -30) if 'Tick' in line else line + ' ' * 20_000 + '\\n'")
    assert read()[1] == [41_000]
    assert build.cable.carried_bytes < 50_000


def test_a_host_that_never_gives_a_reading_is_tried_less_and_less_often(build, monkeypatch):
    build.cable.state, counted = "frozen", []
    monkeypatch.setattr(connection, "FIRST_READING_WITHIN_S", 0)
    monkeypatch.setattr(followers, "_STEADY", timedelta())
    monkeypatch.setattr(followers, "backoff_s", lambda failures, lasting: counted.append(failures) or 0)
    with following(Settings(), ["build"]):
        eventually(lambda: len(counted) >= 2)
    assert counted[:2] == [0, 1]


def test_a_jump_host_asks_nothing_in_a_window_and_leaves_no_proxy_behind(network, monkeypatch):
    jump, asked = network.machine("jump"), network.bin / "asked"
    network.config.write_text(f"{network.config.read_text()}Host build\nProxyJump jump\n")
    network.known_hosts.write_text("")
    monkeypatch.setenv("DISPLAY", ":99")
    monkeypatch.setenv("SSH_ASKPASS", str(script(network.bin / "askpass", f"touch {asked}")))
    assert "Run `ssh build` once" in explained()
    assert not asked.exists()

    jump.cable.state, before = "frozen", jump.cable.connections
    with following(Settings(), ["build"]):
        eventually(lambda: jump.cable.connections > before)
        (proxy,) = filter(is_proxy, psutil.Process().children(recursive=True))
    eventually(lambda: has_ended(proxy))


def is_proxy(process):
    # The test's children include zombies that earlier tests left, and logins that are ending.
    try:
        return "-W" in process.cmdline()
    except psutil.NoSuchProcess:
        return False


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_first_reading_that_is_stuck_ends_with_the_connection():
    stuck = "from garrison.monitor.live import Monitor; Monitor.poll = lambda *_: __import__('time').sleep(60)"
    command = [sys.executable, "-c", f"{stuck}; from garrison.cli.stream import stream; stream()"]
    far_end = subprocess.run(command, input=b"", capture_output=True, timeout=30, check=False)
    assert (b"garrison-stream" in far_end.stdout, far_end.stderr) == (True, b"")


def test_a_repository_cannot_name_hosts(tmp_path):
    (tmp_path / "garrison.toml").write_text('remote.hosts = ["build"]')
    with pytest.raises(UserError, match="remote"):
        with_repository(Settings(), tmp_path)


@pytest.mark.parametrize(("lasting", "waits"), [(False, [1, 2, 4, 8, 16, 32, 60]), (True, [15, 30, 60, 120, 240, 300])])
def test_attempts_back_off(lasting, waits):
    for failures, longest in [*enumerate(waits), (10**6, waits[-1])]:
        assert 0.8 * longest <= backoff_s(failures, lasting=lasting) <= longest
