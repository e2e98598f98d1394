"""The real server on a made-up fleet. Every host plays the demo's story, so all have the same paths, pids and names."""

import subprocess
import sys
import threading
from dataclasses import replace
from datetime import timedelta

from garrison.monitor.demo.cleanup import DemoCleanup
from garrison.monitor.demo.player import world_at
from garrison.monitor.demo.story import story
from garrison.server.access import fresh_token
from garrison.server.serve import listen, serve
from garrison.world.hosts import describe_host, with_hosts
from garrison.world.model import Host
from garrison.world.reducer import reduce
from garrison.world.state import State
from garrison.world.terms import Link, Mode
from garrison.world.view import describe
from tests.support.running import TOOLS, Server
from tests.support.worlds import T0

SECOND = 20
NOW = T0 + timedelta(seconds=SECOND)
PROBLEM = "ssh said: <b>Connection timed out</b>"


class FleetServer(Server):
    """Each host is given with how it stands: see `part`. "local" can be "busy" or "empty"."""

    def __init__(self, **hosts):
        command = [sys.executable, "-m", "tests.browser.fleet", *(f"{name}={how}" for name, how in hosts.items())]
        super().__init__(command=command, stdin=subprocess.PIPE, cwd=TOOLS.parent)

    def turn(self, name, how):
        print(f"{name}={how}", file=self.process.stdin, flush=True)


def busy_state():
    state = State()
    for beat in story(T0):
        if beat.second <= SECOND:
            state = reduce(state, beat.observations, T0 + timedelta(seconds=beat.second))
    return state


def part(name, how):
    heard = Host(name=name, mode=Mode.STREAMING, link=Link.CONNECTED, read_at=NOW, version="0.9.1", skew_s=0)
    trouble = {"link": Link.LOST, "problem": PROBLEM, "advice": f"Try `ssh {name}`.", "retry_at": NOW + timedelta(1)}
    host = {
        "busy": heard,
        "empty": heard,
        "batch": replace(heard, mode=Mode.BATCH, read_at=NOW - timedelta(minutes=3), skew_s=-95, notes=("A banner.",)),
        "lost": replace(heard, read_at=NOW - timedelta(minutes=2), **trouble),
        "unreached": Host(name=name, mode=Mode.STREAMING, **trouble),
        "connecting": Host(name=name, mode=Mode.STREAMING),
    }[how]
    state = busy_state() if how in ("busy", "batch", "lost") else State()
    return describe_host(host, replace(state, load=world_at(SECOND, T0).load), NOW)


class Fleet:
    def __init__(self):
        self._local, self._parts, self._has_news = world_at(SECOND, T0), {}, False

    def turn(self, wish):
        name, how = wish.strip().split("=")
        if name != "local":
            self._parts = self._parts | {name: part(name, how)}
        elif how == "empty":
            self._local = replace(describe(State(), NOW), load=self._local.load)
        self._has_news = True

    def poll(self):
        has_news, self._has_news = self._has_news, False
        return has_news

    def world(self):
        return with_hosts(self._local, list(self._parts.values()))

    def cleanup(self):
        return DemoCleanup(self._local)

    def cleanup_on(self, host):
        return DemoCleanup(self._parts[host])


def main():
    fleet = Fleet()

    def follow(wishes):
        for wish in wishes:
            fleet.turn(wish)

    follow(sys.argv[1:])
    threading.Thread(target=follow, args=[sys.stdin], daemon=True).start()
    with listen(0) as listener:
        serve(fleet, listener, lambda link: print(link, flush=True), fresh_token())


if __name__ == "__main__":
    main()
