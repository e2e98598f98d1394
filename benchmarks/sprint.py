"""What a model is sent for three dependent tickets: by a sprint's fresh workers, and by one resumed session.

Both use the real Claude Code and the same scripted work. The session does not read a file a second time.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from uuid import uuid4

from benchmarks.harness import report, use_home
from garrison.rehearsal.home import prepare_home
from garrison.rehearsal.model import ScriptedModel
from garrison.vendors.driving import Job, driver_of
from garrison.vendors.script import Read, Run, Say, Write, write_settings
from tests.live.stage import PATH, PROGRAMS
from tests.support import casting
from tests.support.running import COMMAND, git, new_repository

TICKETS = (1, 2, 3)
TEST = "python3 -m unittest"
# How many files of 8 kB every ticket needs, and how many only one does.
WORKLOADS = {"small": (1, 1), "same files": (8, 1), "own files": (1, 8)}


def module_text(name):
    functions = (f"def {name}_{n}(amount):\n    return amount * {n} + {n * n}\n\n\n" for n in range(1000))
    return "".join(functions)[:8000].rpartition("def ")[0]


def ticket_text(number):
    depends = f"**Depends**: {number - 1:03}\n" if number > 1 else ""
    return f"# {number:03} - Add step {number}\n\n**Status**: Open\n{depends}\nIt builds on the step before it.\n"


def needs(number, workload):
    common, own = workload
    before = [f"step{number - 1}.py"] if number > 1 else []
    return [*(f"common{n}.py" for n in range(common)), *(f"part{number}_{n}.py" for n in range(own)), *before]


def writing(root, number, files):
    code = f"from step{number - 1} import VALUE\n\nVALUE += 1\n" if number > 1 else "VALUE = 1\n"
    test = f"import unittest, step{number}\nclass T(unittest.TestCase):\n"
    test += f"    def test(self):\n        assert step{number}.VALUE == {number}\n"
    edits = [Write(root / f"step{number}.py", code), Write(root / f"test_step{number}.py", test)]
    return [*(Read(root / name) for name in files), *edits, Run(TEST)]


def project(home, model, workload):
    root = new_repository(home / "shop")
    for number in TICKETS:
        write_settings(root / f"issues/{number:03}-step.md", ticket_text(number))
        for name in (name for name in needs(number, workload) if not name.startswith("step")):
            write_settings(root / name, module_text(name.removesuffix(".py")))
    write_settings(root / "test_common.py", "import unittest, common0\nclass T(unittest.TestCase):\n  def test(_): 1\n")
    git(root, "add", ".")
    git(root, "commit", "-m", "Add the shop")
    path = os.pathsep.join([PATH, str(PROGRAMS["claude"].parent)])
    return root, prepare_home("claude", model, home=home, project=root, path=path)


def fresh(home, workload):
    """The bytes of all its workers, and of its writers alone."""

    def parts(part):
        number = next(number for number in TICKETS if f"for ticket {number:03}" in part.brief)
        if part.name == "reviewer":
            return [Read(part.worktree / f"step{number}.py"), casting.report("Approved.")]
        return [*writing(part.worktree, number, needs(number, workload)), casting.report("Added.")]

    with ScriptedModel() as model:
        root, environ = project(home, model, workload)
        cast = casting.Cast(model, parts)
        flags = ("--ticket", *map(str, TICKETS), "--agent", "claude", "--test", TEST, "--accept", cast.cue)
        environ["GARRISON_HOME"] = os.environ["GARRISON_HOME"]
        subprocess.run([*COMMAND, "sprint", "run", *flags], cwd=root, env=environ, check=True, capture_output=True)
        return model.request_bytes, cast.request_bytes["writer"]


def resumed(home, workload, *, as_a_worker):
    """`as_a_worker` gives it a worker's shorter list of tools, so that only the carried history differs."""
    with ScriptedModel() as model:
        root, environ = project(home, model, workload)
        job = Job("", root, root, root, True, (TEST,), home / "tmp", environ, schema={}, max_turns=200)
        launch = driver_of("claude").launch(job)
        flags = launch.arguments if as_a_worker else ("--print", "--allowedTools", "Bash")
        environ |= launch.environ if as_a_worker else {}
        session, known = str(uuid4()), set()
        for number in TICKETS:
            unread = [name for name in needs(number, workload) if name not in known]
            known |= {*unread, f"step{number}.py"}
            cue = model.script(*writing(root, number, unread), Say("Added."))
            command = [PROGRAMS["claude"], "--resume" if number > 1 else "--session-id", session, *flags]
            prompt = f"{ticket_text(number)}\n{cue}".encode()
            subprocess.run(command, input=prompt, cwd=root, env=environ, check=True, capture_output=True)
            assert "OK" in model.heard(cue)
            assert "Add step 1" in model.heard(cue), "the session was not resumed"
        return model.request_bytes


def figures(scratch):
    for number, (name, workload) in enumerate(WORKLOADS.items()):
        whole, writers = fresh(scratch / f"fresh{number}", workload)
        alike = resumed(scratch / f"alike{number}", workload, as_a_worker=True)
        plain = resumed(scratch / f"plain{number}", workload, as_a_worker=False)
        yield f"{name}: the sprint", whole / 1e6, None, "MB"
        yield "  its writers alone", writers / 1e6, None, "MB"
        yield "  one session, a worker's tools", alike / 1e6, None, "MB"
        yield "  one session, default tools", plain / 1e6, None, "MB"
        yield "  sprint over session, same tools", whole / alike, None, "times"


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        use_home(scratch, scratch)
        return report(figures(scratch))


if __name__ == "__main__":
    sys.exit(main())
