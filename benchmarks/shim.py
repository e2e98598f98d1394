"""What a command pays for going through a shim: when it is passed on, and when it is distilled."""

import os
import shlex
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import report, use_home
from garrison.guard.distilling.shims import shim_text
from garrison.guard.install.launcher import launcher_text

BASH = shutil.which("bash")
STARTS = 200
TARGET_MS = 5
# As long as what Claude Code puts before a command.
SET_UP = " && ".join(["{ shopt -u extglob || setopt NO_EXTENDED_GLOB; } >/dev/null 2>&1 || true"] * 18)
COMMANDS = {
    "a short command": "echo hello",
    "a command of 200 words": "echo" + " src/a.py" * 200,
    "a 60 KB here-document": f": <<'END'\n{'x = 1' * 12_000}\nEND",
}


def extra_ms(bare, guarded, starts=STARTS):
    """The difference of the medians, taken in turns. Each is a command line and its added variables."""
    times = [], []
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    for _ in range(starts):
        for (command, variables), taken in zip((bare, guarded), times, strict=True):
            environment = {**os.environ, "SHELL": BASH, **variables}
            started = time.perf_counter()
            status = os.waitpid(os.posix_spawn(command[0], command, environment, file_actions=silence), 0)[1]
            taken.append(time.perf_counter() - started)
            assert status == 0
    return (statistics.median(times[1]) - statistics.median(times[0])) * 1000


def claude(scratch, command):
    """Claude Code starts bash either way, so the shim's own bash counts against it."""
    script = f"{SET_UP} && eval {shlex.quote(command)} && pwd -P >| /dev/null"
    return ([BASH, "-c", script], {}), ([BASH, "-c", shlex.join([str(scratch / "claude"), script])], {})


def codex(scratch, command):
    outer = [BASH, "-c", f"{SET_UP}\nexec '{BASH}' -c {shlex.quote(command)}"]
    return (outer, {}), (outer, {"BASH_ENV": str(scratch / "codex")})


def figures(scratch):
    for vendor in (claude, codex):
        for name, command in COMMANDS.items():
            yield f"{vendor.__name__}, {name}", extra_ms(*vendor(scratch, command)), TARGET_MS, "ms"
        yield "  distilled, short output", extra_ms(*vendor(scratch, f"{scratch}/pytest"), 30), None, "ms"
        yield "  left alone by Python", extra_ms(*vendor(scratch, "echo pytest"), 30), None, "ms"
    hook = ["/bin/sh", "-c", ":"], ["/bin/sh", "-c", f"{scratch}/claude :"]
    yield "claude, a hook", extra_ms(*((command, {}) for command in hook)), TARGET_MS, "ms"


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        use_home(scratch, scratch)
        texts = {"run": launcher_text(scratch, os.environ), "pytest": "#!/bin/sh\necho passed\n"}
        for name, text in (texts | {vendor: shim_text(vendor) for vendor in ("claude", "codex")}).items():
            (scratch / name).write_text(text)
            (scratch / name).chmod(0o755)
        return report(figures(scratch))


if __name__ == "__main__":
    sys.exit(main())
