"""What a batch leaves: its output, its standing, and its rows in the ledger."""

import json
import os
from contextlib import closing
from pathlib import Path

import pytest

from garrison import classify
from garrison.base.errors import UserError
from garrison.ledger.connection import connect
from garrison.ledger.migrations import WORK_MIGRATIONS
from garrison.ledger.work import SUPERVISED, WorkStore
from tests.classify.desk import QUICK_FLAGS, QUICKLY, RUBRIC, numbered, read_csv, states, write_csv, write_items
from tests.support.postgres import ledger_rows
from tests.support.running import garrison

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1", "\n=1"]


def test_the_output_has_the_rows_in_order_with_every_column_of_their_own(rubric):
    header = ["id", "Text", "state", "label", "input_state"]
    write_csv("items.csv", header, [["-5", 'billing, "two"\nlines @0.7', "open", "x", "y"], ["007", "", "", "", ""]])
    classify.run(rubric, "items.csv", "out.csv", **QUICKLY)
    first, second = read_csv("out.csv")
    assert list(first.items())[:8] == [
        ("id", "-5"),
        ("text", 'billing, "two"\nlines @0.7'),
        ("input_state", "open"),
        ("label", "x"),
        ("input_input_state", "y"),
        ("prediction", "billing"),
        ("confidence", "0.700000"),
        ("state", "needs_review"),
    ]
    assert json.loads(first["probabilities"]) == {"billing": 0.7, "bug": 0.15, "account": 0.15}
    assert [second[name] for name in ("id", "prediction", "confidence", "state")] == ["007", "", "", "empty"]


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.tsv", "\t")])
def test_a_cell_that_would_run_as_a_formula_stays_text(rubric, name, separator):
    rubric.write_text(RUBRIC.replace('"bug"', '"=bug()"'))
    Path("items.jsonl").write_text("\n".join(json.dumps({"text": text, "=head": "a\r=1"}) for text in FORMULAS))
    classify.run(rubric, "items.jsonl", name, **QUICKLY)
    rows = read_csv(name, delimiter=separator)
    assert [row["text"] for row in rows] == [f"'{text}" for text in FORMULAS]
    assert {(row["prediction"], row["'=head"]) for row in rows} == {("'=bug()", "a\r=1")}


def test_json_lines_keep_text_as_it_is_and_numbers_as_numbers(rubric):
    classify.run(rubric, ["=1+1\0"], "out.jsonl", **QUICKLY)
    row = json.loads(Path("out.jsonl").read_text())
    assert (row["text"], row["confidence"], row["reviewed_as"], row["probabilities"]["bug"]) == (
        "=1+1\0",
        0.9,
        None,
        0.9,
    )


@pytest.mark.parametrize("out", ["items/a.txt", "items/new.csv", "desk.toml", "gone/out.csv", "pipe", "out.xlsx"])
def test_an_output_that_cannot_or_must_not_be_written_is_refused_before_any_call(rubric, service, home, out):
    (home / "items").mkdir()
    (home / "items/a.txt").write_text("one")
    os.mkfifo("pipe")
    for attempt in (classify.preview, classify.run):
        with pytest.raises(UserError, match=out):
            attempt(rubric, "items", out, **QUICKLY)
    assert not service.calls


def test_an_export_replaces_no_file_unasked_and_never_an_input(rubric):
    write_csv("examples.csv", ["text", "label"], [["It broke", "bug"]])
    rubric.write_text('examples_file = "examples.csv"\n' + RUBRIC)
    Path("gold.csv").write_text("hours of work")
    classify.run(rubric, ["one"], **QUICKLY)
    with pytest.raises(UserError, match="already exists"):
        classify.export(None, "gold.csv")
    with pytest.raises(UserError, match="is an input"):
        classify.export(None, "examples.csv", force=True)
    assert Path("gold.csv").read_text() == "hours of work"
    assert classify.export(None, "gold.csv", force=True) == len(read_csv("gold.csv")) == 1


def test_a_fault_in_the_last_row_shows_before_anything_is_paid(rubric, service):
    Path("items.csv").write_text("id,text\n" + "1,fine\n" * 2_000 + "2,not, fine\n")
    with pytest.raises(UserError, match="line 2002"):
        classify.run(rubric, "items.csv", **QUICKLY)
    assert (service.calls, classify.batches()) == ([], [])


def test_an_output_that_someone_has_edited_is_replaced_only_when_it_is_named_again(rubric):
    out, notes = Path("out.csv"), []
    classify.run(rubric, ["one"], out, **QUICKLY)
    out.write_text("my own notes")
    classify.resume(listener=classify.Listener(notes.append))
    with classify.review(on_note=notes.append) as review:
        review.decide("bug")
    assert (out.read_text(), ["is left as it is" in note for note in notes]) == ("my own notes", [True, True])
    classify.run(rubric, ["one"], out, **QUICKLY)
    assert read_csv(out)[0]["state"] == "reviewed"


def test_the_commands_report_as_json_and_find_a_batch_by_id_or_file(rubric):
    def report(*arguments):
        done = garrison("classify", *arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert report("status") == {"batches": []}
    write_csv("items.csv", ["body"], [["bug é"]])
    run = "run", rubric, "items.csv", "-o", "out.csv", "--text-column", "Body", *QUICK_FLAGS
    assert report(*run, "--dry-run")["to_ask"] == 1
    assert not Path("out.csv").exists()
    first = report(*run)
    assert (first["state"], first["counts"]["needs_review"], first["threshold"]) == ("finished", 1, None)
    classify.run(rubric, ["later"], **QUICKLY)
    assert (
        report("status", first["batch"][:6]) == report("status", "out.csv") == report("status")["batches"][1] == first
    )
    assert report("export", "items.csv", "-o", "again.csv") == {"path": "again.csv", "rows": 1}
    assert report("forget", "out.csv") == {"batch": first["batch"]}
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()
    missing = garrison("classify", "status", "out.csv")
    assert (missing.returncode, "No batch has" in missing.stderr) == (2, True)


def test_a_paused_batch_exits_with_1_and_says_what_to_do(rubric, service):
    service.behave = lambda call: call.send({"bug 0": 500}.get(call.text, 402))
    done = garrison("classify", "run", rubric, write_items(numbered(3)), *QUICK_FLAGS)
    batch = classify.status().batch
    assert (done.returncode, "an estimated" in done.stderr) == (1, True)
    assert "Add credit" in done.stdout
    assert f"garrison classify resume {batch} --resend unknown, or --skip unknown" in done.stdout


@pytest.mark.usefixtures("engine")
def test_forgetting_a_batch_keeps_what_another_shares(rubric, service):
    first = classify.run(rubric, ["shared", "private"], **QUICKLY)
    classify.run(rubric, ["shared"], **QUICKLY)
    classify.forget(first.batch)
    counted = [ledger_rows(f"SELECT count(*) FROM {table}") for table in ("batch", "item", "answer")]
    assert counted == [[(1,)]] * 3
    assert states() == ["needs_review"]


@pytest.mark.usefixtures("sqlite_only")
def test_a_ledger_from_before_batches_keeps_its_rows(rubric, config, home):
    with closing(connect(config.parent / "work.db", WORK_MIGRATIONS[:2], 1)) as old, old:
        old.execute("INSERT INTO sprint VALUES (?, 'one', 1, 'kept')", (str(home),))
    assert classify.run(rubric, ["one"], **QUICKLY).state == "finished"
    with WorkStore().transaction(home) as rows:
        assert rows.get("sprint", "one") == "kept"


@pytest.mark.usefixtures("engine")
def test_a_sprints_worker_starts_no_batch(rubric, service, config, monkeypatch):
    monkeypatch.setenv(SUPERVISED, str(config.parent / "work.db"))
    with pytest.raises(UserError, match="does not write to the ledger"):
        classify.run(rubric, ["one"], **QUICKLY)
    assert not service.calls
