"""The whole audit."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import structs

from garrison.base.text import encodable
from garrison.diet.audit.domains import heavy_sections
from garrison.diet.audit.duplicates import duplicates
from garrison.diet.audit.model import Audit, File, Measurement, Total
from garrison.diet.audit.references import dead_references
from garrison.diet.baseline import Baseline, baselines, pages
from garrison.diet.project import Project

# Runs a vendor's CLI. It gives what it measured, or why it could not; None if the CLI is not there.
Measurer = Callable[[Baseline], Measurement | str | None]


def audit(
    vendors: Sequence[str], folder: Path, max_tokens: int | None = None, measure: Measurer | None = None
) -> Audit:
    """Of the vendors named, or of all. It changes no file."""
    loaded = baselines(vendors, folder)
    read, place = pages(loaded), loaded[0].survey.place
    totals = [_total(baseline, max_tokens, measure) for baseline in loaded]
    return Audit(
        ok=not any(total.over_budget or total.live_problem for total in totals),
        directory=encodable(str(place.folder)),
        max_tokens=max_tokens,
        vendors=tuple(totals),
        files=files(loaded),
        duplicates=duplicates(read),
        heavy_sections=heavy_sections(read),
        dead_references=dead_references(read, Project(place)),
    )


def files(loaded: Sequence[Baseline]) -> tuple[File, ...]:
    """A file that a vendor sends twice has one row, and counts twice."""
    first: dict[tuple[str, Path], File] = {}
    tokens = Counter[tuple[str, Path]]()
    for baseline in loaded:
        for source in baseline.sources:
            key = baseline.vendor, source.path
            first.setdefault(key, File(baseline.vendor, encodable(str(source.path)), 0, source.kind, source.level))
            tokens[key] += source.tokens
    return tuple(structs.replace(file, tokens=tokens[key]) for key, file in first.items())


def _total(baseline: Baseline, max_tokens: int | None, measure: Measurer | None) -> Total:
    notes, setup, tokens = baseline.notes, baseline.survey.setup, baseline.tokens
    result = measure(baseline) if measure else None
    if measure and result is None:
        notes.append(f"{setup.program} is not on PATH, so this is not measured.")
    return Total(
        baseline.vendor,
        setup.title,
        tokens,
        over_budget=max_tokens is not None and tokens > max_tokens,
        notes=tuple(map(encodable, notes)),
        live=result if isinstance(result, Measurement) else None,
        live_problem=encodable(result) if isinstance(result, str) else None,
    )
