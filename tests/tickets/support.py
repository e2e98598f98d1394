import subprocess
import sys

from tests.support.running import git

# Run first by a child that is to die at its Nth call of an `os` function, with whatever locks it holds then.
DIE_AT = """
import itertools, os, signal
def die_at(name, nth):
    real, calls = getattr(os, name), itertools.count(1)
    setattr(os, name, lambda *a, **k: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == nth else real(*a, **k))
"""


def put(root, name, status="Open", *fields):
    path = root / "issues" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["# A ticket", "", f"**Status**: {status}", *fields, ""]))
    return path


def commit(root):
    git(root, "add", "--all")
    git(root, "commit", "--allow-empty", "--message=Work")


def sibling(root, name="side"):
    commit(root)
    git(root, "worktree", "add", "-b", name, root.parent / name)
    return root.parent / name


def race(spawn, statements):
    """Run each statement in a process of its own, all let go at once. Gives their exit codes and lines of output."""
    ready = f"{DIE_AT}\nfrom garrison.tickets import *\nprint(flush=True)\ninput()\n"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    runners = [spawn(sys.executable, "-u", "-c", ready + statement, **pipes) for statement in statements]
    for runner in runners:
        runner.stdout.readline()
    for runner in runners:
        print(file=runner.stdin, flush=True)
    outputs = [runner.communicate(timeout=300)[0].splitlines() for runner in runners]
    return [runner.returncode for runner in runners], outputs
