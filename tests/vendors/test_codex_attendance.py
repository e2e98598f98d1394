from collections import Counter

import pytest

from garrison.vendors.codex.attendance import Thread, attended
from garrison.vendors.contract import Presence
from garrison.world.observations import Process
from tests.support.worlds import minutes


def thread(name, written, *, folder="/shop", busy=False, shared=True):
    return Thread(Presence(name, (), Process(7), shared=shared), folder, busy, minutes(written))


@pytest.mark.parametrize(
    ("threads", "terminals", "kept"),
    [
        pytest.param([thread("old", 1), thread("new", 2)], ["/shop", "/shop"], {"old", "new"}, id="two terminals"),
        pytest.param([thread("old", 1), thread("new", 2)], ["/shop"], {"new"}, id="cleared"),
        pytest.param([thread("old", 1), thread("busy", 0, busy=True)], [], {"busy"}, id="all terminals closed"),
        pytest.param([thread("old", 1)], ["/elsewhere"], {"old"}, id="started with --cd"),
        pytest.param([thread("editor", 2, folder=None), thread("old", 1)], ["/shop"], {"editor", "old"}, id="editor"),
        pytest.param([thread("old", 1, shared=False), thread("new", 2, shared=False)], [], {"new"}, id="no daemon"),
    ],
)
def test_which_threads_still_have_a_terminal(threads, terminals, kept):
    assert {presence.session for presence in attended(threads, Counter(terminals))} == kept
