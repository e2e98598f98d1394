"""Measure a real CLI's first request: once in a replica of this folder's instructions, and once with none.

The CLI never starts in the user's own folder or home, where it would run their hooks and servers, and find their keys.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.markdown import MAX_BYTES
from garrison.base.text import encodable
from garrison.diet.audit.attribution import Added
from garrison.diet.audit.model import Measurement, Share
from garrison.diet.baseline import Baseline
from garrison.rehearsal.headless import RehearsalError, Supervisor, rehearsing
from garrison.rehearsal.model import Then, dialect
from garrison.rehearsal.replica import Replica, layout_of
from garrison.vendors import IDS
from garrison.vendors.instructing import Kind, Level, Source, Survey, instructions_of, setup_of
from garrison.vendors.script import Request, Say


class _Sent(NamedTuple):
    size: int
    text: str
    left_behind: set[Path]


class Gauge:
    def __init__(
        self, vendors: Sequence[str], *, supervisor: Supervisor, progress: Callable[[str], None], timeout_s: float
    ) -> None:
        self._supervisor, self._progress, self._timeout_s = supervisor, progress, timeout_s
        # A relative folder would mean another one in the replica.
        self._path = os.pathsep.join(os.path.abspath(folder) for folder in os.get_exec_path())
        names = {vendor: setup_of(vendor).program for vendor in vendors or IDS}
        self._programs = {vendor: shutil.which(name, path=self._path) for vendor, name in names.items()}
        absent = [names[vendor] for vendor, program in self._programs.items() if program is None]
        if absent and (vendors or len(absent) == len(names)):
            raise UserError(f"Not on PATH: {', '.join(absent)}.", hint="Put the CLI on PATH, or leave out --live.")

    def measure(self, baseline: Baseline) -> Measurement | str | None:
        """Or why that could not be done. None if the CLI is not on PATH."""
        if (program := self._programs[baseline.vendor]) is None:
            return None
        if obstacle := _obstacle(baseline.survey):
            return obstacle
        neighbours = list(_neighbours(baseline))
        try:
            self._progress(f"{baseline.vendor}: starting it in an empty folder")
            empty = self._first_request(Path(program), baseline, None)
            self._progress(f"{baseline.vendor}: starting it in a copy of the instructions")
            here = self._first_request(Path(program), baseline, [*baseline.sources, *neighbours])
        except RehearsalError as error:
            return f"{error} See that it starts with an empty HOME and no variable but PATH, or raise --timeout."
        except OSError as error:
            return f"The copy could not be made: {error}. A live run needs git, loopback and a writable TMPDIR."
        shares = _shares(baseline, neighbours, here, Added(here.text, empty.text))
        return Measurement(here.size, empty.size, shares, here.size - empty.size - sum(s.bytes or 0 for s in shares))

    def _first_request(self, program: Path, baseline: Baseline, sources: list[Source] | None) -> _Sent:
        survey, vendor = baseline.survey, baseline.vendor
        with rehearsing(
            vendor, path=self._path, timeout_s=self._timeout_s, supervisor=self._supervisor, layout=layout_of(survey)
        ) as stage:
            replica, sent = Replica(stage, survey), list[tuple[int, str]]()

            def note(request: Request) -> Say:
                sent.append((int(request.headers["content-length"]), stage.model.heard(prompt)))
                return Say()

            prompt = f"Hello. {stage.model.script(Then(note))}"
            arguments = dialect(vendor).headless(prompt)
            if survey.in_git:
                stage.git("init", "--template=", str(replica.of(survey.place.worktree)))
            files = (source for source in sources or () if source.kind.is_prose or source.path.suffix == ".md")
            left_behind = {each.path for each in files if not replica.copy(each.path, keep_link=each.kind.is_prose)}
            if sources is not None:
                instructions_of(vendor).furnish(survey, replica)
            stage.finish(stage.start(program, *instructions_of(vendor).arguments(survey, replica, arguments)))
        if not sent:
            raise RehearsalError(program.name, "ended without asking its model anything.")
        size, text = sent[0]
        restored = replica.restored(text)
        return _Sent(size - (len(os.fsencode(text)) - len(os.fsencode(restored))), restored, left_behind)


def _obstacle(survey: Survey) -> str | None:
    scratch = real(tempfile.gettempdir())
    # A replica that is no repository would pass for a part of the one around it, and get that one's settings.
    for name in (*instructions_of(survey.vendor).inescapable, *(() if survey.in_git else (".git",))):
        for path in filter(os.path.exists, (folder / name for folder in (scratch, *scratch.parents))):
            fix = "Use the estimate on this machine." if os.path.isabs(name) else "Set TMPDIR to a folder elsewhere."
            return f"It was not started, since {path} could bring in hooks, servers or a provider. {fix}"
    return None


def _neighbours(baseline: Baseline) -> Iterator[Source]:
    """Markdown that is not expected to load. It goes along, so that a CLI whose rules have changed is found out."""
    survey, expected = baseline.survey, {source.path for source in baseline.sources}
    # The copy of a moved folder lies in the home, where a file of it could pass for a parent folder's.
    own = [survey.own] if survey.own == survey.setup.folder(survey.home, {}) else []
    for folder in dict.fromkeys((*own, *survey.ancestry())):
        for path in survey.files(folder, 0):
            is_small_page = path.suffix == ".md" and os.access(path, os.R_OK) and path.stat().st_size <= MAX_BYTES
            if is_small_page and path not in expected:
                yield from survey.prose([path], Level.PROJECT, Kind.INSTRUCTIONS)


def _shares(baseline: Baseline, neighbours: list[Source], here: _Sent, added: Added) -> tuple[Share, ...]:
    sizes = dict.fromkeys((source.path for source in baseline.sources), 0)
    # Whole lines first, so that no file takes a piece of a line that is another's.
    for source, (size, unmatched) in [(source, added.claim_lines(source.text)) for source in baseline.sources]:
        sizes[source.path] += size + added.claim_pieces(unmatched)
    shares = [Share(encodable(str(p)), None if p in here.left_behind else size, True) for p, size in sizes.items()]
    surprises = (
        Share(encodable(str(source.path)), size, False)
        for source in neighbours
        # A line or two can be shared by chance.
        if (size := added.claim_lines(source.text)[0]) > len(source.text) / 2
    )
    return (*shares, *surprises)
