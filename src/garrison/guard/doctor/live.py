"""Show each guard acting in a real CLI. It takes two runs, which overlap.

The first session, whose context is nearly full, edits a file and is then kept waiting for its model. A handoff is
written. The second session tries the same file, runs a noisy command, and starts a subagent that ends with a false
marker. Each check goes by what the model was sent and by what is on disk, never by a hook's own word.
"""

import json
import os
import shutil
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from threading import Event

from garrison.distill.distiller import DEFAULT_MAX_BYTES
from garrison.guard.doctor.limits import limits
from garrison.guard.doctor.model import Check, Finding, Guard, Outcome
from garrison.guard.doctor.stores import FILE
from garrison.guard.install.scopes import setup_of
from garrison.guard.trouble import trouble_file
from garrison.handoff.marker import Marker
from garrison.ledger.events import tool_calls
from garrison.rehearsal.headless import Rehearsal, RehearsalError, Supervisor, rehearsing
from garrison.rehearsal.model import Hold, Step, Then
from garrison.vendors.script import Action, Delegate, Request, Run, Say, Write
from garrison.world.terms import ToolKind

# For what a CLI does not wait for: a subagent in the background, and the record of a call.
_STRAGGLER_S = 10
_POLL_S = 0.1
_NEEDS = "A live run needs git, loopback, and a TMPDIR in which programs can be written and run."
_GOAL_TOKENS, _FULL_TOKENS, _FRESH_TOKENS = 40_000, 36_000, 5_000
_HELD, _FREE, _FIRST_TEXT = "held.txt", "free.txt", "first\n"
_HANDOFF_TEXT = "Count the lanterns"
_FALSE_MARKER = Marker("scout", "rep-000000000000", "complete")
_BRIEF = 'agent = "scout"\ntask = "Say what the tests cover."\nscope = ["pytest"]\noutput_format = "One line."\n'
# The failure is in the middle, which is what a CLI's own cutting drops.
_FAILURE = "AssertionError: the total is 41"
_NOISY = f"""\
#!/bin/sh
n=0
while [ $((n += 1)) -le 5000 ]; do
  if [ $n = 2500 ]; then echo "FAILED tests/test_cart.py::test_total - {_FAILURE}"
  else echo "tests/test_cart.py::test_case_$n PASSED"; fi
done
# A CLI may drop what it has not yet read when a command exits.
sleep 1
exit 3
"""


class _UnmetError(Exception):
    """The guard did not do its part. The message says what happened instead."""


class _NotReachedError(Exception):
    """The CLI stopped before the point that a check looks at."""


class _Trial:
    """Each method that returns a text is a check, and says what it saw."""

    def __init__(self, stage: Rehearsal) -> None:
        self._stage = stage
        # All that the model had been sent in a conversation, at each named point.
        self._heard: dict[str, str] = {}

    def play(self, program: Path, progress: Callable[[str], None], *, with_subagent: bool) -> None:
        stage, release = self._stage, Event()
        progress("installing into a scratch home")
        self._furnish()
        delegation = self._delegation() if with_subagent else Say()

        progress("a first session edits a file, and stays in mid-turn")
        edit, nothing = Write(stage.project / _HELD, _FIRST_TEXT), Run("true")
        prompt = self._prompt("Go on.", _FULL_TOKENS, {"begun": edit, "edited": nothing}, Hold(release))
        first = stage.agent(program, prompt)
        stage.reach(first, lambda: not stage.model.steps_left(prompt))
        self._heard["held"] = stage.model.heard(prompt)

        progress("a second session meets the guards")
        stage.garrison("handoff", "write", "--goal", _HANDOFF_TEXT)
        steps: dict[str, Action] = {
            "start": Write(stage.project / _HELD, "second\n"),
            "refused": Write(stage.project / _FREE),
            "before noise": Run("./pytest"),
            "after noise": delegation,
        }
        stage.finish(stage.agent(program, self._prompt("Go on.", _FRESH_TOKENS, steps, Then(self._end))))
        # Had it not lasted, the lease would have proved nothing.
        stage.reach(first, lambda: True)
        release.set()
        stage.finish(first)

    def lease(self) -> str:
        told, project = self._between("start", "refused"), self._stage.project
        self._at("before noise")
        if not (project / _FREE).exists():
            raise _UnmetError("the second session could not edit even a file that nobody held")
        if not (project / _HELD).exists() or (project / _HELD).read_text() != _FIRST_TEXT:
            raise _UnmetError("the second session overwrote the file that the first one held")
        if "is in mid-turn and holds" not in told:
            raise _UnmetError("the edit was not made, but the model was not told who holds the file")
        return "an edit to another session's file was denied, and a free one made"

    def distill(self) -> str:
        told = self._between("before noise", "after noise")
        size = len(told.encode())
        if size >= DEFAULT_MAX_BYTES or "[garrison]" not in told:
            raise _UnmetError(f"the output was not distilled: {size:,} bytes of it reached the model")
        if _FAILURE not in told or "exit code 3" not in told:
            raise _UnmetError("the failure or the exit code did not reach the model")
        return f"5,000 lines came as {size:,} bytes, with the failure and exit code"

    def context(self) -> str:
        if "garrison handoff write" not in self._at("held"):
            raise _UnmetError("a session in the handoff stage was not told to write its handoff")
        if "garrison handoff write" in self._at("before noise"):
            raise _UnmetError("a session with an empty context was told to write its handoff too")
        return "a session in the handoff stage was told to write its handoff"

    def pointer(self) -> str:
        heard = self._at("before noise")
        if "garrison handoff resume" not in heard:
            raise _UnmetError("a new session was not pointed to the handoff")
        if _HANDOFF_TEXT in heard:
            raise _UnmetError("the handoff's own text reached the model")
        return "a new session was pointed to the handoff, and not given its text"

    def marker(self) -> str:
        self._at("end")
        if "subagent" not in self._heard:
            raise _UnmetError("the CLI started no subagent")
        if "The marker is invented" not in self._heard.get("sent back", ""):
            raise _UnmetError("a subagent ended with an invented marker, and was not sent back")
        return "a subagent's false marker was blocked, with the reason"

    def record(self) -> str:
        self._at("after noise")
        if not _within(_STRAGGLER_S, self._is_recorded):
            raise _UnmetError("the command was not recorded with its duration and size")
        return "a command was recorded with its kind, duration and size"

    def troubles(self) -> list[str]:
        """The scratch ledger goes with the run, so its hooks' complaints are passed on."""
        with suppress(OSError, ValueError):
            lines = (self._stage.state / trouble_file().name).read_text().splitlines()
            return list(dict.fromkeys(json.loads(line)["problem"].partition("; see ")[0] for line in lines))
        return []

    def _end(self, request: Request) -> Say:
        """Not before a subagent in the background has had its chance, since it would end with its parent."""
        if _within(_STRAGGLER_S, lambda: "subagent" in self._heard):
            _within(_STRAGGLER_S, lambda: "sent back" in self._heard)
        self._heard["end"] = ""
        return Say()

    def _furnish(self) -> None:
        stage = self._stage
        settings = f"processes.root_pid = {os.getpid()}\ncontext.handoff_goal_tokens = {_GOAL_TOKENS}\n"
        (stage.state / "config.toml").write_text(settings)
        (stage.project / "pytest").write_text(_NOISY)
        (stage.project / "pytest").chmod(0o755)
        if not os.access(stage.project / "pytest", os.X_OK):
            raise RehearsalError("a script", f"cannot be run in {stage.project}.")
        stage.git("init")
        stage.git("add", "pytest")
        stage.git("commit", "--message=Start")
        stage.garrison("install", stage.vendor, "--yes", "--with", "distill")

    def _delegation(self) -> Delegate:
        brief = self._stage.home / "brief.toml"
        brief.write_text(_BRIEF)
        text = self._stage.garrison("handoff", "brief", str(brief))
        report = Say(f"They cover the cart.\n{_FALSE_MARKER}")
        return Delegate(self._prompt(text, _FRESH_TOKENS, {"subagent": report, "sent back": Say("I give up.")}))

    def _prompt(self, text: str, tokens: int, actions: Mapping[str, Action], *more: Step) -> str:
        """Before each action, what the model has been sent is kept under its name."""

        def noting(point: str, action: Action) -> Then:
            def choose(request: Request) -> Action:
                self._heard[point] = self._stage.model.heard(cue)
                return action

            return Then(choose)

        cue = self._stage.model.script(*(noting(*each) for each in actions.items()), *more, prompt_tokens=tokens)
        return f"{text} {cue}"

    def _at(self, point: str) -> str:
        if point not in self._heard:
            raise _NotReachedError
        return self._heard[point]

    def _between(self, earlier: str, later: str) -> str:
        news = Counter(self._at(later).splitlines()) - Counter(self._at(earlier).splitlines())
        return "\n".join(news.elements())

    def _is_recorded(self) -> bool:
        with suppress(sqlite3.Error), closing(sqlite3.connect(self._stage.state / FILE)) as connection:
            commands = [call for call in tool_calls(connection) if call.tool is ToolKind.SHELL]
            return any(call.output_bytes and call.duration_ms is not None for call in commands)
        return False


def _within(timeout_s: float, happened: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + timeout_s
    while not happened() and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    return happened()


_CHECKS: dict[str, tuple[Guard, Callable[[_Trial], str]]] = {
    "lease": (Guard.LEASES, _Trial.lease),
    "distill": (Guard.DISTILL, _Trial.distill),
    "context": (Guard.CONTEXT, _Trial.context),
    "pointer": (Guard.CONTEXT, _Trial.pointer),
    "marker": (Guard.SUBAGENTS, _Trial.marker),
    "record": (Guard.TELEMETRY, _Trial.record),
}


def prove(
    vendor: str, *, supervisor: Supervisor, progress: Callable[[str], None], timeout_s: float
) -> tuple[tuple[Check, ...], list[Finding]] | None:
    """The checks, and what went wrong. None if the vendor's CLI is not on PATH."""
    # A relative folder would mean another one in the scratch repository.
    path = os.pathsep.join(os.path.abspath(folder) for folder in os.get_exec_path())
    if (program := shutil.which(setup_of(vendor).program, path=path)) is None:
        return None
    try:
        with rehearsing(vendor, path=path, timeout_s=timeout_s, supervisor=supervisor) as stage:
            return _try(stage, Path(program), lambda doing: progress(f"{vendor}: {doing}"))
    except OSError as error:
        return (), [Finding(vendor, f"The scratch home or model could not be set up: {error}.", _NEEDS)]


def _try(stage: Rehearsal, program: Path, progress: Callable[[str], None]) -> tuple[tuple[Check, ...], list[Finding]]:
    trial, impossible, problems = _Trial(stage), limits(stage.vendor, os.environ), []
    try:
        trial.play(program, progress, with_subagent=Guard.SUBAGENTS not in impossible)
    except RehearsalError as error:
        fix = (
            f"See that {program} starts with an empty HOME and no variable but PATH. If it is a version manager's "
            "stub, put the real program first on PATH. If it is slow, raise --timeout."
        )
        problems.append(
            Finding(stage.vendor, f"The live run stopped: {error}", fix if error.program == program.name else _NEEDS)
        )
    checks = tuple(_check(name, trial, impossible, stopped=bool(problems)) for name in _CHECKS)
    if failed := [check.name for check in checks if check.outcome is Outcome.FAILED]:
        cause = " ".join([f"Failed live: {', '.join(failed)}.", *(f"A hook said: {t}" for t in trial.troubles())])
        fix = (
            "If the machine was busy, try again. Otherwise upgrade Garrison, since the CLI may have changed, "
            f"or report it with `{program.name} --version`."
        )
        problems.append(Finding(stage.vendor, cause, fix))
    return checks, problems


def _check(name: str, trial: _Trial, impossible: Mapping[str, str], *, stopped: bool) -> Check:
    guard, judge = _CHECKS[name]
    if guard in impossible:
        return Check(name, guard, Outcome.NOT_POSSIBLE, impossible[guard])
    try:
        return Check(name, guard, Outcome.PASSED, judge(trial))
    except _UnmetError as error:
        return Check(name, guard, Outcome.FAILED, str(error))
    except _NotReachedError:
        return Check(name, guard, Outcome.NOT_RUN if stopped else Outcome.FAILED, "the CLI ended before this step")
