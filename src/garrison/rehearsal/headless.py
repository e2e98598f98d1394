"""Run one real CLI headless, in a scratch home and repository, against the scripted model."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from garrison.base.text import without_colour
from garrison.rehearsal.home import prepare_home
from garrison.rehearsal.model import ScriptedModel, dialect
from garrison.vendors.headless import headless_of

_POLL_S = 0.1
# For git and Garrison's own commands.
_CHORE_TIMEOUT_S = 60
_LAST_WORDS_CHARS = 300

# Ends every process that was started inside it. It gives a function that takes note of those that run now.
Supervisor = Callable[[], AbstractContextManager[Callable[[], None]]]


class RehearsalError(Exception):
    """A program could not be started, failed or hung. The message says which, in a sentence."""

    def __init__(self, program: str, what: str) -> None:
        super().__init__(f"{program} {what}")
        self.program = program


class Run(NamedTuple):
    name: str
    process: "subprocess.Popen[bytes]"
    log: Path
    timeout_s: float


class Layout(NamedTuple):
    """Within the scratch folder."""

    home: Path
    project: Path


_APART = Layout(Path("home"), Path("project"))


class Rehearsal:
    def __init__(
        self,
        vendor: str,
        folder: Path,
        model: ScriptedModel,
        path: str,
        timeout_s: float,
        watch: Callable[[], None],
        layout: Layout = _APART,
    ) -> None:
        self.vendor, self.model, self.folder = vendor, model, folder
        self.home, self.project, self.state = folder / layout.home, folder / layout.project, folder / "garrison"
        self._timeout_s, self._watch, self._runs = timeout_s, watch, 0
        for each in (self.home, self.project, self.state):
            each.mkdir(parents=True, exist_ok=True)
        self.environment = prepare_home(vendor, model, home=self.home, project=self.project, path=path)
        self.environment |= {"GARRISON_HOME": str(self.state), "GIT_CONFIG_NOSYSTEM": "1"}

    def git(self, *arguments: str) -> None:
        identity = ("-c", "user.name=Rehearsal", "-c", "user.email=rehearsal@example.invalid")
        self.finish(self._start("git", "git", *identity, *arguments))

    def garrison(self, *arguments: str) -> str:
        """In a process of its own, since this one has the user's folders."""
        code = f"import sys; sys.path[:] = {sys.path!r}; from garrison.__main__ import main; main()"
        return self.finish(self._start(f"garrison {arguments[0]}", sys.executable, "-I", "-c", code, *arguments))

    def agent(self, program: Path, prompt: str) -> Run:
        return self.start(program, *dialect(self.vendor).headless(prompt), *headless_of(self.vendor).flags)

    def start(self, program: Path, *arguments: str) -> Run:
        return self._start(program.name, str(program), *arguments)._replace(timeout_s=self._timeout_s)

    def reach(self, run: Run, arrived: Callable[[], bool]) -> None:
        """Wait until it has come that far, and is still running."""
        self._wait(run, lambda: arrived() or run.process.poll() is not None)
        if run.process.poll() is not None:
            raise _failure(run, f"ended too early, with exit code {run.process.returncode}")

    def finish(self, run: Run) -> str:
        """Wait for its end, and return what it printed."""
        self._wait(run, lambda: run.process.poll() is not None)
        if run.process.returncode:
            raise _failure(run, f"failed with exit code {run.process.returncode}")
        return run.log.read_text(encoding="utf-8", errors="replace")

    def _wait(self, run: Run, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + run.timeout_s
        while not done():
            if time.monotonic() > deadline:
                raise _failure(run, f"hung, and was stopped after {run.timeout_s:g} s")
            self._watch()
            time.sleep(_POLL_S)

    def _start(self, name: str, *command: str) -> Run:
        self._runs += 1
        log = self.folder / f"{self._runs}.log"
        with log.open("wb") as output:
            try:
                # With no terminal of its own, it can neither ask the user anything nor get their Ctrl-C.
                process = subprocess.Popen(
                    command,
                    cwd=self.project,
                    env=self.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            except OSError as error:
                raise RehearsalError(name, f"could not be started: {error.strerror}.") from error
        return Run(name, process, log, _CHORE_TIMEOUT_S)


@contextmanager
def rehearsing(
    vendor: str, *, path: str, timeout_s: float, supervisor: Supervisor, layout: Layout = _APART
) -> Iterator[Rehearsal]:
    """`timeout_s` is for each wait on the CLI. Processes end before their files go, or they would write more."""
    with TemporaryDirectory(prefix="garrison-") as folder, ScriptedModel() as model, supervisor() as watch:
        yield Rehearsal(vendor, Path(folder).resolve(), model, path, timeout_s, watch, layout)


def _failure(run: Run, what: str) -> RehearsalError:
    """Its words can be shown, since it knew nothing of the user's."""
    with run.log.open("rb") as log:
        log.seek(max(0, run.log.stat().st_size - 10 * _LAST_WORDS_CHARS))
        tail = log.read(10 * _LAST_WORDS_CHARS).decode(errors="replace")
    said = " ".join(without_colour(tail).split())[-_LAST_WORDS_CHARS:]
    return RehearsalError(run.name, f"{what}." + (f' Its last words: "{said}"' if said else ""))
