"""Whose CPU time falls between two readings."""

import os
import sys
import time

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
