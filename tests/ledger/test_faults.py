"""`work.db` and the ticket files under a kill, a full disk, damage and a clock that jumps."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import Mock

import pytest

from garrison import classify
from garrison.handoff import records
from garrison.handoff.api import Status
from garrison.ledger import copying
from garrison.ledger.connection import connect
from garrison.ledger.migrations import WORK_MIGRATIONS, format_version
from garrison.ledger.work import WorkStore
from tests.classify.desk import QUICKLY, counts
from tests.handoff.shop import brief, refusal, report
from tests.ledger.writes import killed
from tests.support.full_disk import no_room
from tests.support.postgres import ledger_rows

pytestmark = pytest.mark.usefixtures("sqlite_only")

WRITES = sys.executable, "-m", "tests.ledger.writes"
ON_A_SMALL_DISK = 'mount -t tmpfs -o size=4m none "$1" && cp -R "$2" "$1" && shift 2 && exec "$@"'


def outcomes(*command, **variables):
    root = Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_write_that_is_killed_changes_nothing_and_can_be_made_again(shop, rubric):
    assert set(outcomes(*WRITES, "kill", shop, rubric).values()) == {-signal.SIGKILL}


def test_a_migration_that_is_killed_leaves_the_old_format_whole(home):
    def stored():
        with closing(sqlite3.connect(path)) as connection:
            return format_version(connection), list(connection.iterdump())

    path = Path(shutil.copy(Path(__file__).with_name("work-3.db"), home))
    before = stored()
    assert killed(lambda: connect(path, WORK_MIGRATIONS, 1), home, when=lambda connection: True) == -signal.SIGKILL
    assert stored() == before
    connect(path, WORK_MIGRATIONS, 1).close()
    assert stored()[0] == len(WORK_MIGRATIONS)


def test_a_write_to_a_full_disk_changes_nothing_says_so_and_can_be_made_again(shop, rubric, home):
    unshare = "unshare", "--map-root-user", "--mount"
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("a small disk needs Linux's user namespaces")
    (disk := home / "disk").mkdir()
    command = *unshare, "sh", "-c", ON_A_SMALL_DISK, "sh", disk, shop, *WRITES, "fill", disk / shop.name, rubric
    for name, message in outcomes(*command, GARRISON_HOME=str(disk / "garrison")).items():
        assert ("space" in message, "move it away" in message) == (True, False), (name, message)


def test_only_a_damaged_store_is_advised_to_be_moved_away(handoffs, shop):
    handoffs.brief(brief())
    store = WorkStore(timeout_s=0)

    def write():
        with store.transaction(shop, write=True) as rows:
            rows.add("sprint", "one", "")

    with no_room():
        cramped = refusal(write)
    with store.transaction(shop, write=True):
        busy = refusal(write)
    store.path.write_bytes(b"damaged" * 999)
    assert cramped.endswith("Check the free space on its disk, and its permissions, then try again.")
    assert busy.endswith("look for one that is suspended.")
    assert "move it away" in refusal(write)


def test_a_run_whose_receipt_cannot_be_stored_says_how_it_ended(handoffs):
    harm = f"import sqlite3; sqlite3.connect({str(WorkStore().path)!r}).execute('PRAGMA user_version = 99')"
    assert "exited with 0, but has no receipt" in refusal(handoffs.run_gate, [sys.executable, "-c", harm])


def test_paid_answers_that_can_be_stored_nowhere_are_owned_up_to_and_not_paid_for_again(rubric, service):
    with ExitStack() as disk:
        service.behave = lambda call: (disk.enter_context(no_room()), call.answer())
        message = refusal(classify.run, rubric, ["one"], **QUICKLY)
    assert "The answers in hand (1) could not be kept" in message
    assert (counts(classify.resume()), len(service.calls)) == ({"unknown": 1}, 1)


def test_a_damaged_batch_names_its_store(rubric):
    classify.run(rubric, ["one"], **QUICKLY)
    ledger_rows("UPDATE batch SET body = '{'")
    assert f"{WorkStore().path} cannot be used" in refusal(classify.batches)


def test_a_backup_from_a_newer_garrison_is_refused_by_its_own_name(home):
    copying.backup(path := home / "backup.db", home)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    assert refusal(copying.copy, str(path), "local", home).startswith(f"{path} was written by a newer Garrison")
    assert path.read_bytes() == before


def test_records_keep_their_order_and_none_expires_when_the_clock_jumps(handoffs, monkeypatch):
    ids = []
    for year in (2030, 2099, 1999):
        monkeypatch.setattr(records, "datetime", Mock(now=Mock(return_value=datetime(year, 1, 1, tzinfo=UTC))))
        ids.append(handoffs.brief(brief(agent=f"of-{year}"), wave="search").id)
        handoffs.submit(ids[-1], report())
    assert [member.assignment for member in handoffs.wave_status("search")[0].assignments] == ids
    assert {handoffs.accept(id).status for id in ids} == {Status.COMPLETE}
