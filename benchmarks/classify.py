"""`garrison classify`: its memory on 100,000 items beside 10,000, and with --gold, its quality and its speed."""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import report, use_home
from tests.classify.desk import RUBRIC, UNSEEN
from tests.support.running import COMMAND, TOOLS

SIZES = 10_000, 100_000
MEMORY_TARGET_RATIO = 1.1
ERROR_TARGET_PERCENT, CALIBRATION_TARGET_PERCENT, CPU_TARGET_MS = 15, 3, 10


def classify(*arguments):
    """Gives the command's JSON, and what the kernel counted for its process."""
    with subprocess.Popen([*COMMAND, "classify", *map(str, arguments), "--json"], stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), "the command failed"
    return json.loads(printed), usage


def quality(data, scratch):
    """One whole command from an empty ledger, so that starting and learning count too."""
    classify("init", scratch / "data.toml", "--examples", data / "examples.csv")
    scored, usage = classify("validate", scratch / "data.toml", data / "gold.csv")
    yield "Wrong predictions", 100 * (1 - scored["accuracy"]), ERROR_TARGET_PERCENT, "%"
    yield "Calibration error", 100 * scored["calibration_error"], CALIBRATION_TARGET_PERCENT, "%"
    yield "Accepted at a precision of 95%", 100 * (scored["coverage"] or 0), None, "%"
    return 1000 * (usage.ru_utime + usage.ru_stime) / scored["scored"]


def peak_mb(count, scratch):
    """Every text differs, also between the sizes, since a text is only classified once."""
    chance, words = random.Random(count), " ".join(UNSEEN).split()
    rubric, items, out = scratch / "desk.toml", scratch / "items.csv", scratch / "out.csv"
    rubric.write_text(RUBRIC)
    with items.open("w", newline="") as file:
        rows = ([number, f"{' '.join(chance.choices(words, k=8))} {count + number}"] for number in range(count))
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        writer.writerows(rows)
    status, usage = classify("run", rubric, items, "-o", out)
    with out.open(newline="") as file:
        assert sum(bool(row["prediction"]) for row in csv.DictReader(file)) == status["done"] == count
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def figures(options, scratch):
    if options.gold:
        cpu_ms = yield from quality(options.gold, scratch)
        yield "CPU an item", cpu_ms, None if options.quality_only else CPU_TARGET_MS, "ms"
    if not options.quality_only:
        small, large = (peak_mb(count, scratch) for count in SIZES)
        yield f"Peak memory, {SIZES[1]:,} items", large, None, "MB"
        yield f"The same, over that of {SIZES[0]:,}", large / small, MEMORY_TARGET_RATIO, "times"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gold", type=Path, metavar="DIR", help="a folder with examples.csv and gold.csv")
    parser.add_argument("--quality-only", action="store_true", help="judge neither speed nor memory")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        use_home(Path(folder), Path(folder))
        os.environ.update(HF_HUB_CACHE=str(TOOLS / "models"), HF_HUB_OFFLINE="1")
        return report(figures(options, Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
