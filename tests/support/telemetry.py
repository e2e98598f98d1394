"""Run the hook in this process, its work for afterwards included, and read what it stored."""

import json
import os
from contextlib import closing
from unittest import mock

from garrison.guard.hook import answer
from garrison.ledger.machine import MachineStore
from tests.support.payloads import read_answer


def begin(hooks, payload, parent=None):
    """The reply, and a function that stores the call. The hook runs as if `parent` had started it."""
    with mock.patch.object(os, "getppid", return_value=parent.pid if parent else 0):
        reply, afterwards = answer(hooks.vendor, json.dumps(payload).encode())
    return read_answer(json.loads(reply or "{}")), lambda: [step() for step in afterwards]


def tell(hooks, *payloads, parent=None):
    """Returns the last reply."""
    for payload in payloads:
        reply, store = begin(hooks, payload, parent)
        store()
    return reply


def stored(read, *arguments):
    with closing(MachineStore()) as store, store.open() as connection:
        return read(connection, *arguments)


def dump():
    return stored(lambda connection: "\n".join(connection.iterdump()))
