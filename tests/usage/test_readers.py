import multiprocessing
import os
import signal
import time

import pytest

from garrison.base.errors import UserError
from garrison.usage.readers import in_processes


def slow_at_first(number):
    time.sleep(0.05 * (number == 0))
    return number, os.getpid()


def killed_at_five(number):
    if number == 5:
        os.kill(os.getpid(), signal.SIGKILL)
    return bytes(1_000_000)


@pytest.mark.parametrize("count", [2, 100])
def test_results_keep_the_order_of_the_jobs(count):
    with in_processes(slow_at_first, range(count), 3) as results:
        numbers, pids = zip(*results, strict=True)
    assert numbers == tuple(range(count))
    assert len(set(pids) - {os.getpid()}) == min(count, 3)


def test_a_reader_that_is_killed_ends_the_scan_and_the_others():
    with pytest.raises(UserError, match="has been killed"), in_processes(killed_at_five, range(50), 2) as results:
        list(results)
    assert multiprocessing.active_children() == []
