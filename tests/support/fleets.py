"""Worlds with remote hosts. Each host plays the demo's story, so names, paths and pids are the same on all of them."""

from dataclasses import replace
from datetime import timedelta
from functools import cache

from garrison.monitor.demo.player import world_at
from garrison.monitor.demo.story import story
from garrison.world.hosts import describe_host, with_hosts
from garrison.world.model import Host
from garrison.world.reducer import reduce
from garrison.world.state import State
from garrison.world.terms import Link, Mode
from tests.support.worlds import T0

# An orphan, a connector that is down, and every activity.
SECOND = 66
NOW = T0 + timedelta(seconds=SECOND)
LOCAL = world_at(SECOND, T0)


@cache
def story_state():
    state = State()
    for beat in story(T0):
        if beat.second <= SECOND:
            state = reduce(state, beat.observations, T0 + timedelta(seconds=beat.second))
    return replace(state, load=replace(LOCAL.load, cpu=replace(LOCAL.load.cpu, name="Far CPU")), quotas=LOCAL.quotas)


def heard(name, state=None, **fields):
    """A host's part of the World."""
    host = Host(name=name, mode=Mode.STREAMING, link=Link.CONNECTED, read_at=NOW - timedelta(seconds=2), version="1.2")
    return describe_host(replace(host, **fields), state or story_state(), NOW)


def lost(name, **fields):
    why = {"problem": "The connection was refused.", "advice": f"Try `ssh {name}`."}
    times = {"read_at": NOW - timedelta(minutes=4), "retry_at": NOW + timedelta(seconds=8)}
    return heard(name, link=Link.LOST, **why | times | fields)


def fleet(*parts, local=LOCAL):
    return with_hosts(local, parts)
