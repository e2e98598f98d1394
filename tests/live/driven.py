"""A real CLI, started and followed as a sprint's supervisor does it."""

import subprocess
import time
from contextlib import contextmanager, suppress

import msgspec
import psutil

from garrison.handoff.model import Report
from garrison.processes.confinement import Level, Walls, confined
from garrison.rehearsal.home import prepare_home
from garrison.rehearsal.model import ScriptedModel
from garrison.vendors.driving import Job, driver_of
from garrison.vendors.script import write_settings
from tests.live.stage import PATH, PATIENCE_S, PROGRAMS
from tests.support.running import TOOLS, eventually, git, require


class Driven:
    """In the folder `app` of a new worktree. A subclass commits the project, and gives the user their settings."""

    def __init__(self, vendor, home, repo, model):
        self.vendor, self.home, self.repo, self.model = vendor, home, repo, model
        self.worktree, self.scratch = home / "shop's [work] tree (1)", home / "scratch"
        self.scratch.mkdir()
        self.environ = prepare_home(vendor, model, home=home, project=repo, path=PATH) | {"TMPDIR": str(self.scratch)}
        self.process = None

    @classmethod
    @contextmanager
    def running(cls, vendor, home, repo):
        with ScriptedModel() as model:
            worker = cls(vendor, home, repo, model)
            try:
                yield worker
            finally:
                worker.stop()

    def commit(self, files):
        for name, text in files.items():
            write_settings(self.repo / name, text)
        git(self.repo, "add", ".")
        git(self.repo, "commit", "-m", "Add the app")
        git(self.repo, "worktree", "add", "--detach", self.worktree)

    def job(self, prompt="", **fields):
        return Job(
            *(prompt, self.worktree / "app", self.worktree, self.repo, True, (), self.scratch, self.environ),
            schema=msgspec.json.schema(Report),
            max_turns=30,
        )._replace(**fields)

    def start(self, *steps, opening="", level=None, **fields):
        self.prompt = f"{opening}{self.model.script(*steps)}"
        job = self.job(self.prompt, may_sandbox=level != "landlock", **fields)
        driver = driver_of(self.vendor)
        launch, self._listener = driver.launch(job), driver.listen(job)
        command = [str(require(PROGRAMS[self.vendor])), *launch.arguments]
        if level:
            shown = (self.home, self.worktree, self.repo / ".git", TOOLS, *launch.reads)
            walls = Walls(writable=(self.scratch, *launch.state), hidden=(self.repo,), shown=shown)
            command = confined(Level(level), walls, command, job.folder)
        stdin, stdout, self._stderr = (self.scratch / name for name in ("stdin", "stdout", "stderr"))
        stdin.write_text(launch.stdin)
        with stdin.open() as given, stdout.open("w") as out, self._stderr.open("w") as errors:
            streams = {"stdin": given, "stdout": out, "stderr": errors}
            self.process = subprocess.Popen(command, cwd=job.folder, env={**job.environ, **launch.environ}, **streams)
        self._stdout, self._lines = stdout, 0
        return self

    def tally(self):
        lines = self._stdout.read_text(errors="replace").split("\n")[self._lines : -1]
        self._lines += len(lines)
        for line in lines:
            self._listener.hear(line, time.monotonic())
        return self._listener.tally(time.monotonic())

    def until(self, condition):
        eventually(lambda: condition(self.tally()), PATIENCE_S, lambda: f"{self.tally()}\n{self._stderr.read_text()}")

    def end(self):
        self.until(lambda tally: self.process.poll() is not None)
        self.tally()
        return self._listener.end(self.process.returncode, self._stderr.read_text(), time.monotonic())

    def stop(self):
        """Some CLIs are a launcher, whose child would outlive it."""
        if self.process and self.process.poll() is None:
            for child in psutil.Process(self.process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            self.process.kill()
            self.process.wait()

    def changes(self):
        return subprocess.check_output(["git", "status", "--porcelain"], cwd=self.worktree, text=True).splitlines()

    def heard(self):
        return self.model.heard(self.prompt)
