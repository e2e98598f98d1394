"""One worker's process, from its start to its teardown."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.saving import writing
from garrison.base.text import encodable
from garrison.handoff import reports
from garrison.handoff.model import Assignment, Report
from garrison.handoff.reading import MAX_BYTES
from garrison.handoff.records import now
from garrison.handoff.wording import clipped, one_line
from garrison.ledger.work import SUPERVISED, WorkStore
from garrison.ledger.workers import announce
from garrison.processes.confinement import Level, confined
from garrison.processes.keeping import Ending, Kept
from garrison.sprint import aftermath, dispatching, outputs
from garrison.sprint.answers import report_in
from garrison.sprint.briefs import Order
from garrison.sprint.commands import record_of
from garrison.sprint.copies import Copy
from garrison.sprint.model import Halt, SprintState, Worker, WorkerState
from garrison.sprint.programs import driver_for
from garrison.sprint.walls import EXCLUSIVE, walls_for
from garrison.sprint.watch import Watch
from garrison.vendors.driving import Job, Tally

# A CLI that has ended its turn gets this long to save its session and exit.
_LINGER_S = 5
_ANNOUNCE_EVERY_S = 10
_MAX_OUTPUT_BYTES = 500_000_000
_MAX_WORDS = 500
_MAX_DENIALS = 50


class Shift:
    """`level` is None for a writer. `halt` is set if the worker met something that every other would meet too."""

    def __init__(self, watch: Watch, order: Order, copy: Copy, level: Level | None) -> None:
        self._watch, self._copy, self._driver = watch, copy, driver_for(order.agent)
        if level is Level.SANDBOX_EXEC and self._driver.sandboxes_itself and sys.platform == "darwin":
            level = Level.NONE
        assignment = dispatching.dispatch(watch, order, copy)
        with writing():
            scratch = real(tempfile.mkdtemp(prefix=f"garrison-{assignment.id}-"))
        self.halt: Halt | None = None
        self.worker = Worker(
            assignment=assignment.id,
            task=watch.number,
            role=order.role,
            name=order.name,
            round=order.round,
            vendor=order.agent.kind,
            worktree=copy.name,
            scratch=str(scratch),
            started_at=now(),
            confinement=level,
        )
        watch.sprint.workers.append(self.worker)
        watch.save()
        self._stdin, self._stdout, self._stderr = aftermath.streams_of(watch, self.worker)
        self._began, self._finished_at, self._announced_at = time.monotonic(), 0.0, 0.0
        self._stopped = False
        with writing():
            self._kept = self._start(self._job(order, assignment))
        self._lines = outputs.Lines(self._stdout, 4 * MAX_BYTES)

    def step(self) -> bool:
        """Take in what it has printed. True once it and all that it started are down, and its report is stored."""
        ending, moment = self._kept.poll(), time.monotonic()
        for line in self._lines.new(to_the_end=ending is not None):
            self._listener.hear(line, moment)
        if ending:
            self._end(ending, self._listener.end(ending.exit_code, outputs.tail(self._stderr, 2_000), moment))
            return True
        tally = self._listener.tally(moment)
        if tally.session != self.worker.session or moment - self._announced_at > _ANNOUNCE_EVERY_S:
            self._announce(tally.session)
        self._note(tally)
        self._finished_at = self._finished_at or (moment if tally.finished else 0)
        if self._finished_at and moment - self._finished_at > _LINGER_S:
            self._kept.stop()
        if self._stdout.stat().st_size + self._stderr.stat().st_size > _MAX_OUTPUT_BYTES:
            self.stop(f"It printed more than {_MAX_OUTPUT_BYTES:,} bytes.")
        return False

    def stop(self, reason: str) -> None:
        """Superseded first, so that no last word of its own can count."""
        if not self._stopped:
            self._stopped, self.worker.problem = True, reason
            try:
                dispatching.withdraw(self._watch.site, self.worker, reason)
            finally:
                self._kept.stop()

    def abandon(self) -> None:
        """The supervisor has met an error. What the worker leaves is read as after a crash."""
        self._kept.stop()
        self._kept.wait()

    def _job(self, order: Order, assignment: Assignment) -> Job:
        own = {"GARRISON_ROLE": order.role, "GARRISON_ASSIGNMENT": assignment.id, SUPERVISED: str(WorkStore().path)}
        return Job(
            prompt=encodable(order.prompt(assignment.text)),
            folder=self._copy.folder,
            worktree=self._copy.root,
            checkout=self._watch.site.root,
            writes=order.brief.writes,
            commands=order.commands,
            scratch=Path(self.worker.scratch),
            environ=self._copy.environ | own | {"TMPDIR": self.worker.scratch},
            schema=msgspec.json.schema(Report),
            max_turns=assignment.brief.max_turns or 1,
            model=order.agent.model,
            may_sandbox=self.worker.confinement not in EXCLUSIVE,
        )

    def _start(self, job: Job) -> Kept:
        launch, program = self._driver.launch(job), self._driver.program
        self._listener, self.worker.caveats = self._driver.listen(job), self._driver.caveats(job)
        found = None if "/" in program else shutil.which(program, path=job.environ.get("PATH"))
        command = [found or program, *launch.arguments]
        if level := self.worker.confinement:
            command = confined(level, walls_for(job, launch, command, self._watch.site.common_dir), command, job.folder)
        self._stdin.write_text(launch.stdin, encoding="utf-8")
        return Kept(
            command,
            cwd=job.folder,
            environ={**job.environ, **launch.environ},
            stdin=self._stdin,
            stdout=self._stdout,
            stderr=self._stderr,
            record=record_of(self._watch, self.worker.assignment),
        )

    def _note(self, tally: Tally) -> None:
        worker = self.worker
        worker.duration_s = round(time.monotonic() - self._began, 3)
        worker.session = tally.session and encodable(tally.session)
        worker.tool_calls, worker.tokens, worker.command_s = tally.tool_calls, tally.tokens, tally.command_s
        worker.requests = len(tally.prompts)
        if tally.prompts:
            worker.first_prompt_tokens, worker.last_prompt_tokens = tally.prompts[0], tally.prompts[-1]
        worker.denials = tuple(dict.fromkeys(map(encodable, tally.denials)))[:_MAX_DENIALS]

    def _end(self, ending: Ending, tally: Tally) -> None:
        worker = self.worker
        self._note(tally)
        if not self._stopped and (words := tally.limit or tally.error):
            cause = "met its usage limit" if tally.limit else "could not work"
            worker.problem = f"{self._driver.program} {cause}: {_short(words)}"
            self.halt = Halt(SprintState.PAUSED, worker.problem)
        aftermath.inspect(self._watch, worker, ending)
        if not worker.problem:
            worker.problem = self._store(ending, tally)
        if worker.problem:
            dispatching.withdraw(self._watch.site, worker, worker.problem)
        worker.state = WorkerState.STOPPED if self._stopped or self.halt else WorkerState.FINISHED
        self._watch.save()
        aftermath.clear_up(self._watch, worker)
        self._announce(worker.session)

    def _store(self, ending: Ending, tally: Tally) -> str | None:
        """Why it has no report that counts. That takes both a valid report and a good end."""
        if ending.exit_code or (ending.exit_code is None and not tally.finished):
            how = f"exited with code {ending.exit_code}" if ending.exit_code else "lost its keeper"
            return f"It {how}. {_short(outputs.tail(self._stderr, _MAX_WORDS))}".strip()
        try:
            submission = reports.submit(self._watch.site, self.worker.assignment, report_in(tally.answer))
        except UserError as error:
            return _short(error.message)
        self.worker.report = submission.id
        return submission.late

    def _announce(self, session: str | None) -> None:
        worker, self._announced_at = self.worker, time.monotonic()
        announce(
            sprint=self._watch.sprint.id,
            assignment=worker.assignment,
            role=worker.role,
            vendor=worker.vendor,
            session=session,
            cwd=str(self._copy.folder),
            repository=str(self._watch.site.root),
            keeper_pid=self._kept.pid,
            ended=worker.state is not WorkerState.RUNNING,
            failed=worker.problem is not None,
        )


def _short(words: str) -> str:
    return clipped(one_line(encodable(words)), _MAX_WORDS)
