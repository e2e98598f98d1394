"""The local back end, with the real model."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from garrison import classify
from garrison.base.errors import UserError
from garrison.classify.local.fetching import REVISION
from tests.classify.desk import QUICKLY, RUBRIC, UNSEEN, counts, edit, numbered, read_csv, relax, write_csv, write_items
from tests.support.running import COMMAND, eventually, garrison

RUN = "classify", "run", "desk.toml", "items.csv", "-o", "out.csv"


def test_it_learns_from_the_examples_says_so_and_leaves_nothing_in_the_home(rubric, home):
    write_items(UNSEEN)
    done = garrison(*RUN)
    assert done.returncode == 0, done.stderr
    assert "It does not read instructions or criteria" in done.stderr
    rows = read_csv("out.csv")
    assert {row["text"]: row["prediction"] for row in rows} == UNSEEN
    assert {(row["state"], row["backend"], row["backend_model"], row["rubric_hash"]) for row in rows} == {
        ("needs_review", "local", "all-MiniLM-L6-v2-int8+lr1", classify.load_rubric(rubric).hash)
    }
    # ONNX Runtime's telemetry would keep a device id and a queue there.
    assert sorted(os.listdir(home)) == ["desk.toml", "items.csv", "out.csv"]


def test_a_result_depends_neither_on_the_other_items_nor_on_colour(rubric):
    text = next(iter(UNSEEN))
    classify.run(rubric, [text])
    (alone,) = classify.results()
    classify.forget(None)
    classify.run(rubric, ["A far longer message. " * 40, f"\x1b[1;31m{text}\x1b[0m", *numbered(5)])
    assert list(classify.results())[1].probabilities == alone.probabilities
    assert sum(alone.probabilities.values()) == pytest.approx(1, abs=0.003)


def test_text_far_from_every_example_goes_to_review_however_sure_the_guess(rubric):
    write_csv("gold.csv", ["text", "label"], UNSEEN.items())
    assert classify.validate(rubric, "gold.csv", precision=0.5).validated
    relax(rubric)
    classify.run(rubric, [*UNSEEN, "Basalt forms when lava cools", "Whisk the eggs with sugar"])
    results = list(classify.results())
    assert [result.state for result in results[:-2]] == ["accepted"] * 6
    assert {(result.state, result.state_reason) for result in results[-2:]} == {
        ("needs_review", "far from every example")
    }


def test_category_names_alone_will_do_with_a_warning():
    names = [classify.Category("FootballMatch"), classify.Category("cooking_recipe")]
    notes = []
    rubric = classify.Rubric(name="bare", version="1", categories=tuple(names))
    classify.run(rubric, ["The striker scored twice", "Simmer the soup"], listener=classify.Listener(notes.append))
    assert [result.prediction for result in classify.results()] == ["FootballMatch", "cooking_recipe"]
    assert "Categories with no example (2 of 2) are often missed." in notes


def test_what_typesafe_predicted_never_reaches_the_local_model(rubric):
    classify.run(rubric, ["bug confirmed @0.5", "bug corrected @0.6"], "out.csv", **QUICKLY)
    with classify.review() as review:
        review.decide("bug")
        review.decide("billing")
    classify.export(None, "gold.csv", gold=True)
    assert [(row["label"], row["source"]) for row in read_csv("gold.csv")] == [
        ("bug", "typesafe"),
        ("billing", "review"),
    ]
    with pytest.raises(UserError, match="labels that TypeSafe predicted"):
        classify.validate(rubric, "gold.csv")
    edit(rubric.with_name("out.csv"), "prediction", "label")
    for name in ("gold.csv", "out.csv"):
        rubric.write_text(RUBRIC.replace("version = 1", f'version = 2\nexamples_file = "{name}"'))
        with pytest.raises(UserError, match="labels that TypeSafe predicted"):
            classify.run(rubric, ["one"])


def test_a_killed_local_batch_resumes_whole_with_nothing_unknown(rubric, spawn):
    write_items(numbered(1_500))
    worker = spawn(*COMMAND, *RUN, stderr=subprocess.DEVNULL)
    eventually(lambda: any(batch.done for batch in classify.batches()), 60)
    worker.kill()
    worker.wait()
    assert set(counts(classify.status())) == {"needs_review", "pending"}
    rubric.unlink()
    assert counts(classify.resume()) == {"needs_review": 1_500}
    assert [row["text"] for row in read_csv("out.csv")] == numbered(1_500)


def test_other_model_files_are_another_model(rubric, model, home):
    shutil.copy(model / "onnx/model_quantized.onnx", home)
    with pytest.raises(UserError, match=r"has no tokenizer\.json"):
        classify.run(rubric, ["one"], model=home)
    shutil.copy(model / "tokenizer.json", home)
    stopped = classify.Listener()
    stopped.stop.set()
    assert classify.run(rubric, ["one"], model=home, listener=stopped).model == "all-MiniLM-L6-v2-int8+lr1"
    with (home / "tokenizer.json").open("a") as file:
        file.write("\n")
    with pytest.raises(UserError, match=r"began with the model all-MiniLM.*and the one here is onnx-"):
        classify.resume()
    (home / "model_quantized.onnx").write_text("half a download")
    with pytest.raises(UserError, match="cannot be used"):
        classify.run(rubric, ["one"], model=home)


def test_the_model_is_downloaded_once_and_a_failure_names_the_other_way(rubric, model, monkeypatch):
    asked, is_up = [], threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            if not is_up.is_set() or f"/resolve/{REVISION}/" not in self.path:
                self.send_error(404)
                return b""
            data = (model / self.path.partition(f"/resolve/{REVISION}/")[2]).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return data

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    write_items(["one"])
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.delenv("GARRISON_MODEL_DIR")
        monkeypatch.delenv("HF_HUB_OFFLINE")
        failed = garrison(*RUN)
        is_up.set()
        first, requests, second = garrison(*RUN), len(asked), garrison(*RUN)
        hub.shutdown()
    assert (failed.returncode, first.returncode, second.returncode) == (2, 0, 0), first.stderr
    assert "could not be downloaded" in failed.stderr
    assert "GARRISON_MODEL_DIR" in failed.stderr
    assert ("Downloading" in first.stderr, "Downloading" in second.stderr, len(asked)) == (True, False, requests)


@pytest.mark.parametrize(
    ("module", "backend", "extra"),
    [("onnxruntime", "local", "classify"), ("numpy", "local", "classify"), ("typesafe_sdk", "typesafe", "typesafe")],
)
def test_a_missing_extra_names_its_install_command(rubric, module, backend, extra):
    write_items(["one"])
    code = f"import sys; sys.modules[{module!r}] = None; from garrison.__main__ import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *RUN, "--backend", backend], capture_output=True, text=True)
    assert done.returncode == 2
    assert f"Garrison's `{extra}` extra" in done.stderr
    assert "-m pip install --editable '.[classify,postgres,typesafe]'" in done.stderr
