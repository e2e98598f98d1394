"""The cost of `exec`, and the speed and memory of `distill` on large logs of several kinds."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import report, use_home

GARRISON = str(Path(sys.executable).with_name("garrison"))
MB = 1_000_000
LARGE_BYTES = 200 * MB
STARTS = 60
NEEDLE = "ERROR ledger/close.py:77: the books do not balance"
# A child's peak memory counts what its parent held at the fork, so a process that holds nothing starts it.
MEASURE = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"


def word(chance):
    return "".join(chance.choices("ghiklmnopstuvwyaeiou", k=chance.randint(3, 9)))


def request(chance, words):
    route = f"/{chance.choice(words[:12])}/{chance.randrange(10**5)}"
    return f"2030-01-02 03:04:{chance.randrange(60):02} INFO id={chance.getrandbits(48):012x} GET {route} 200\n"


def coloured_test(chance, words):
    name = "_".join(chance.choices(words, k=4))
    return f"tests/test_{chance.choice(words)}.py::test_{name} \x1b[32mPASSED\x1b[0m [{chance.randrange(100):3}%]\n"


def diagnostic(chance, words):
    file, member = chance.choices(words, k=2)
    return f"src/{file}.c:{chance.randrange(900)}:5: error: ‘struct {chance.choice(words)}’ has no member ‘{member}’\n"  # noqa: RUF001


def record(chance, words):
    return json.dumps({key: " ".join(chance.choices(words, k=4)) for key in words[:30]}) + "\n"


def unbroken(chance, words):
    return f'{{"{chance.choice(words)}":[{chance.random()},"{chance.choice(words)}"]}},'


KINDS = {
    "a server's log": request,
    "tests, all different": coloured_test,
    "errors, all different": diagnostic,
    "long JSON lines": record,
    "one line": unbroken,
}


def write_log(path, make_line, size):
    """With one failure halfway. No stretch of it repeats another."""
    chance = random.Random(1)
    words = [word(chance) for _ in range(5_000)]
    with path.open("wb") as file:
        for end in (size // 2, size):
            while file.tell() < end:
                file.write("".join(make_line(chance, words) for _ in range(1_000)).encode())
            if end < size:
                file.write(f" {NEEDLE} ".encode() if make_line is unbroken else f"{NEEDLE}\n".encode())


def distill(path):
    """Seconds and peak megabytes, with the log saved."""
    with path.open("rb") as log:
        started = time.perf_counter()
        command = [sys.executable, "-S", "-c", MEASURE, GARRISON, "distill", "--exit-code", "1"]
        *page, peak = subprocess.run(command, stdin=log, capture_output=True, check=True).stdout.splitlines()
        seconds = time.perf_counter() - started
    text = b"\n".join(page)
    assert len(text) < 8_000
    assert NEEDLE.encode() in text, text.decode()
    assert b"Full output: garrison log" in page[-1]
    return seconds, int(peak) * (1 if sys.platform == "darwin" else 1024) / MB


def start_times():
    commands = [sys.executable, "-c", "pass"], [GARRISON, "exec", "--", "true"]
    times = [], []
    for _ in range(STARTS):
        for command, taken in zip(commands, times, strict=True):
            started = time.perf_counter()
            os.waitpid(os.posix_spawn(command[0], command, os.environ), 0)
            taken.append(time.perf_counter() - started)
    return map(statistics.median, times)


def figures(scratch):
    bare, wrapped = start_times()
    yield "python -c pass", bare * 1000, None, "ms"
    yield "exec -- true, over that", wrapped / bare, 3, "times"
    for kind, make_line in KINDS.items():
        results = []
        for size in (LARGE_BYTES // 100, LARGE_BYTES // 10, LARGE_BYTES):
            write_log(scratch / "log", make_line, size)
            results.append(distill(scratch / "log"))
        (small, _), (middle, _), (large, peak) = results
        yield f"{kind}, 200 MB", LARGE_BYTES / MB / large, None, "MB/s"
        yield "  time", large, LARGE_BYTES // MB // 20, "s"
        yield "  memory", peak, 100, "MB"
        yield "  over the time of 20 MB", large / middle, 10, "times"
        yield "  20 MB over 2 MB", middle / small, 10, "times"


def main():
    with tempfile.TemporaryDirectory() as folder:
        use_home(Path(folder), Path(folder))
        return report(figures(Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
