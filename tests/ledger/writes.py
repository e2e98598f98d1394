"""Every kind of write to the work store and to tickets, as a program that meets a fault in each.

`python -m tests.ledger.writes kill|fill SHOP RUBRIC` prints what came of each write, as JSON.
"""

import json
import os
import signal
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import patch

from garrison import classify, tickets
from garrison.base.errors import UserError
from garrison.handoff.api import Handoffs
from garrison.handoff.baton.relay import write_handoff
from garrison.ledger import copying
from garrison.ledger.work import WorkStore
from tests.handoff.shop import brief, report, reported
from tests.tickets.support import put


def prepared(shop, rubric):
    """The writes by name, and a function that shows all that is stored."""
    handoffs, backup, out = Handoffs(shop), shop.with_name("backup.db"), shop.with_name("out.csv")
    put(shop, "001-first.md")
    write_handoff(shop, goal="Keep this.")
    out.write_text("Keep this.")
    Handoffs(shop).put_artifact("Only in the backup.", title="Lost")
    copying.backup(backup, shop)
    WorkStore().path.unlink()
    done, waiting = reported(handoffs, wave="done"), handoffs.brief(brief(agent="waiting")).id
    stopped = classify.Listener()
    stopped.stop.set()
    batch = classify.run(rubric, ["one"], backend="typesafe", listener=stopped).batch
    writes = {
        "brief": lambda: handoffs.brief(brief(agent="new")),
        "report": lambda: handoffs.submit(waiting, report()),
        "verdict": lambda: handoffs.accept(done),
        "merge": lambda: handoffs.merge_wave("done"),
        "artifact": lambda: handoffs.put_artifact("Text.", title="New"),
        "receipt": lambda: handoffs.run_gate(["true"]),
        "batch": lambda: classify.run(rubric, ["two"], backend="typesafe", listener=stopped),
        "forget": lambda: classify.forget(batch),
        "export": lambda: classify.export(batch, out, force=True),
        "restore": lambda: copying.copy(str(backup), "local", shop),
        "backup": lambda: copying.backup(backup, shop, force=True),
        "number": lambda: tickets.reserve_ticket(shop),
        "claim": lambda: tickets.start_ticket(shop, 1),
        "HANDOFF.md": lambda: write_handoff(shop, goal="Another."),
    }

    def stored():
        with closing(sqlite3.connect(WorkStore().path)) as connection:
            rows = list(connection.iterdump())
        return rows, tickets.list_tickets(shop), [path.read_bytes() for path in (backup, out, shop / "HANDOFF.md")]

    return writes, stored


def killed(write, folder, when=lambda connection: connection.total_changes):
    """Just before its first change would take effect: at the COMMIT of one, or as a file takes its name."""

    def die(*_):
        os.kill(os.getpid(), signal.SIGKILL)

    def connect(*arguments, **options):
        connection = original(*arguments, **options)
        connection.set_trace_callback(lambda sql: sql == "COMMIT" and when(connection) and die())
        return connection

    original = sqlite3.connect
    if not (child := os.fork()):
        try:
            with patch.object(sqlite3, "connect", connect), patch.object(Path, "replace", die):
                write()
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def refused(write, folder):
    """On a disk that is full. A reader keeps the store open, so that the write fails and not the opening."""
    with closing(sqlite3.connect(WorkStore().path)) as reader:
        reader.execute("SELECT 1 FROM wave").fetchall()
        with (folder / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
            while True:
                ballast.write(bytes(4096))
        try:
            return write()
        except UserError as error:
            return str(error)
        finally:
            (folder / "ballast").unlink()


def main(fault, shop, rubric):
    writes, stored = prepared(Path(shop), rubric)
    before, meet, outcomes = stored(), {"kill": killed, "fill": refused}[fault], {}
    for name, write in writes.items():
        outcomes[name] = meet(write, Path(shop).parent)
        assert stored() == before, name
    for write in reversed(writes.values()):
        write()
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
