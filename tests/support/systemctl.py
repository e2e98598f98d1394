"""A stand-in for `systemctl --user`, as a real user manager needs control groups of its own.

It starts the unit with the command and the variables that the file gives, and with nothing else but the home.
"""

import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

HOME = Path.home()
UNIT = HOME / ".config/systemd/user/garrison.service"
WANTED = UNIT.parent / "default.target.wants" / UNIT.name


def running(home=HOME):
    with suppress(FileNotFoundError, psutil.Error):
        pid, started = (home / "service.pid").read_text().split()
        process = psutil.Process(int(pid))
        if str(process.create_time()) == started and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def stop(home=HOME):
    if process := running(home):
        process.terminate()
        while running(home):
            psutil.wait_procs([process], 0.05)


def start():
    def words(key):
        lines = (line for line in UNIT.read_text().splitlines() if line.startswith(f"{key}="))
        return [word.replace("%%", "%") for line in lines for word in shlex.split(line.partition("=")[2])]

    variables = {"HOME": str(HOME), **dict(word.split("=", 1) for word in words("Environment"))}
    with (HOME / "journal").open("a") as journal:
        process = subprocess.Popen(words("ExecStart"), env=variables, cwd=HOME, stdout=journal, stderr=journal)
    (HOME / "service.pid").write_text(f"{process.pid} {psutil.Process(process.pid).create_time()}")


def main():
    match sys.argv[1:]:
        case ["--user", "show", _] | ["--user", "daemon-reload"]:
            pass
        case ["--user", "is-active", "--quiet", UNIT.name]:
            sys.exit(0 if running() else 3)
        case ["--user", "enable", path]:
            WANTED.parent.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                os.symlink(path, WANTED)
        case ["--user", "restart", UNIT.name]:
            stop()
            start()
        case ["--user", "disable", "--now", UNIT.name]:
            stop()
            WANTED.unlink()
        case other:
            sys.exit(f"Unknown: {other}")


if __name__ == "__main__":
    main()
