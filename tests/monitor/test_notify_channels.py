import json
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import psutil
import pytest

from garrison.base.config import Settings, with_repository
from garrison.base.errors import UserError
from garrison.monitor.notify.channels import Channel, channels
from garrison.monitor.notify.courier import Courier
from garrison.monitor.notify.message import Message
from garrison.monitor.settings import user_settings
from tests.support.bus import DESKTOP, notification_daemon, session_bus
from tests.support.running import Server, eventually, garrison, git, require
from tests.support.worlds import T0
from tests.support.writers import Claude

AWKWARD = Message(id="1", at=T0, title="--help <i> $(x) \\n", body='-u <b>Zoë</b> &amp; "100%s" C:\\new\\101\nnext')


@pytest.fixture
def bus(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("D-Bus carries notifications on Linux only")
    monkeypatch.setenv("PATH", str(require(DESKTOP / "client/notify-send").parent), prepend=os.pathsep)
    # Not tmp_path, which can be too long for a socket.
    with tempfile.TemporaryDirectory() as folder, session_bus(Path(folder)) as address:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        yield address


@pytest.fixture
def shown(bus, home):
    with notification_daemon(bus, home / "shown") as shown:
        yield shown


def states(done):
    return done.returncode, {trial["channel"]: trial["state"] for trial in json.loads(done.stdout)["channels"]}


def test_outside_text_reaches_the_desktop_as_text(shown):
    (desktop,) = channels(Settings())
    assert desktop.send(AWKWARD) is None
    (got,) = shown()
    markup = ElementTree.fromstring(f"<body>{got['body']}</body>")
    assert (got["app"], got["title"], markup.text, list(markup)) == ("Garrison", AWKWARD.title, AWKWARD.body, [])


def test_the_server_names_repository_branch_and_session_on_the_desktop(shown, home, repo, config):
    config.write_text(config.read_text() + 'notifications = {delay_s = 0, kinds = ["ContextRot"]}')
    git(repo, "switch", "--create", "fix/cart")
    with Server() as server:
        Claude(home, repo).finish(900_000)
        (got,) = eventually(shown)
        name = server.state()["sessions"][0]["name"]
    assert (got["title"], got["urgency"]) == (f"shop (fix/cart) · {name}", 2)
    assert got["body"].startswith(f"{name}'s context is rotting")


def test_a_failed_command_is_told_of_on_the_desktop(shown, home, repo, config):
    config.write_text(config.read_text() + 'notifications = {delay_s = 0, command = ["~/missing"]}')
    with Server():
        Claude(home, repo).finish()
        eventually(lambda: len(shown()) == 2)
    assert shown()[1]["body"].startswith("missing cannot be started: No such file")


def test_the_demo_sends_nothing_to_the_desktop(shown):
    quick = "import time; real = time.monotonic; time.monotonic = lambda: real() * 8"
    run = "import runpy; runpy.run_module('garrison', run_name='__main__')"
    with Server(command=[sys.executable, "-c", f"{quick}; {run}", "--demo", "--no-open"]) as demo:
        eventually(lambda: len({n["at"] for n in demo.state()["notifications"]}) > 1, 30)
    assert shown() == []


def test_a_trial_goes_down_each_channel(shown, home, config):
    config.write_text(f'notifications.command = ["tee", "{home}/got it"]')
    assert states(garrison("service", "notify-test", "--json")) == (0, {"desktop": "sent", "command": "sent"})
    got = json.loads((home / "got it").read_text())
    assert (got["test"], [got["title"]]) == (True, [message["title"] for message in shown()])
    config.write_text("notifications.desktop = false")
    assert states(garrison("service", "notify-test", "--json")) == (1, {"desktop": "off", "command": "off"})
    assert len(shown()) == 1


def test_a_trial_says_what_a_bus_with_no_daemon_lacks(bus):
    done = garrison("service", "notify-test")
    assert (done.returncode, "run a notification daemon" in done.stdout) == (1, True)


def test_a_command_that_overstays_is_stopped_with_its_children(home):
    script = f"sleep 600 & echo $! > {home}/pid; wait"
    (command,) = channels(Settings(notify_desktop=False, notify_command=["sh", "-c", script], notify_timeout_s=1))
    assert command.send(AWKWARD).startswith("sh was stopped after 1 s.")
    pid = int((home / "pid").read_text())
    eventually(lambda: all(p.info["status"] == "zombie" for p in psutil.process_iter(["status"]) if p.pid == pid))


def test_on_macos_the_words_are_arguments_and_not_script(home, monkeypatch):
    (home / "osascript").write_text(f'#!/bin/sh\nprintf "%s\\0" "$@" > {home}/arguments\n')
    (home / "osascript").chmod(0o755)
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setattr(sys, "platform", "darwin")
    assert channels(Settings())[0].send(AWKWARD) is None
    *script, end_of_options, title, body, _ = (home / "arguments").read_text().split("\0")
    assert (end_of_options, title, body, "Zoë" in str(script)) == ("--", AWKWARD.title, AWKWARD.body, False)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('command = "curl -u hunter2"', "Make it a list of a program"),
        ('command = ["./ping", "hunter2"]', "an absolute path"),
        ('command = [""]', "an absolute path"),
        ('desktop = "yes"', "true or false"),
        ('kinds = ["Waiting"]', "AgentAwaitingInput"),
        ("delay_s = -1", "from 0 to 86400"),
        ("delays_s.TurnFinish = 5", "Did you mean notifications.delays_s.TurnFinished?"),
    ],
)
def test_a_mistake_is_named_and_a_command_is_never_quoted(config, line, named):
    config.write_text(f"[notifications]\n{line}")
    with pytest.raises(UserError) as caught:
        user_settings()
    assert (named in str(caught.value), "hunter2" in str(caught.value)) == (True, False)


def test_a_repository_cannot_name_a_command(repo):
    (repo / "garrison.toml").write_text('[notifications]\ncommand = ["true"]')
    with pytest.raises(UserError, match=r"notifications\.command is not a setting of this file"):
        with_repository(Settings(), repo)


def test_a_remote_host_is_told_of_once_though_the_oldest_server_does_not_watch_it():
    sent = []

    def server(name):
        channel = Channel("command", None, 1, "")
        channel.send = lambda message: sent.append((name, message.alerts[0].host))
        return Courier([channel], print)

    oldest, second, third = map(server, ("oldest", "second", "third"))
    for host, watching in (("local", (third, second, oldest)), ("ada@build", (second, third))):
        for courier in watching:
            courier.send(replace(AWKWARD, alerts=(SimpleNamespace(host=host),)))
    eventually(lambda: len(sent) >= 2)
    assert sorted(sent) == [("oldest", "local"), ("second", "ada@build")]
