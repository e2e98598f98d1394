"""Whose CPU time falls between two readings."""

import os
import sys
import time
from functools import partial
from types import SimpleNamespace

import pytest

from garrison.processes.meter import Meter
from garrison.processes.tree import Node, system

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="start times are in Linux's clock ticks")


@pytest.mark.parametrize(("age_s", "is_counted"), [(0, True), (60, False)])
def test_a_newcomers_time_counts_only_if_it_began_since_the_last_reading(age_s, is_counted):
    meter, known = Meter(), Node(os.getpid(), system.vitals(os.getpid()))
    meter.read([known])
    # As the kernel does, this rounds down, which puts a birth just after the reading before it.
    ticks = int((time.clock_gettime(time.CLOCK_BOOTTIME) - age_s) * os.sysconf("SC_CLK_TCK"))
    nodes = [known, Node(known.pid + 1, known.vitals._replace(start=str(ticks), cpu_s=1.0))]
    meter.read(nodes)
    assert (meter.total(nodes).cpu_percent > 0) == is_counted


@pytest.mark.parametrize("jump_s", [-3600, -1.9, 8 * 3600])
def test_setting_the_clock_or_a_sleep_changes_no_rate(monkeypatch, jump_s):
    calendar = time.time()
    meter, node = Meter(), Node(os.getpid(), system.vitals(os.getpid()))
    for passed_s, cpu_s, off_s in ((0, 0.0, 0), (2, 1.0, jump_s)):
        clocks = SimpleNamespace(
            monotonic=partial(float, 100 + passed_s), time=partial(float, calendar + passed_s + off_s)
        )
        monkeypatch.setattr("garrison.processes.meter.time", clocks)
        node.vitals = node.vitals._replace(cpu_s=cpu_s)
        meter.read([node])
    assert meter.cpu_percent(node) == 50
