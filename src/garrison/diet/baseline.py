"""What each vendor loads in a folder before the first word."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.markdown import MAX_BYTES
from garrison.diet.outline import Outline
from garrison.vendors import IDS
from garrison.vendors.instructing import Source, Survey, instructions_of


class Baseline(NamedTuple):
    survey: Survey
    sources: list[Source]

    @property
    def vendor(self) -> str:
        return self.survey.vendor

    @property
    def tokens(self) -> int:
        return sum(source.tokens for source in self.sources)

    @property
    def notes(self) -> list[str]:
        broken = (problem.partition(". Fix it")[0] for problem in self.survey.configs.problems().values())
        notes = [*self.survey.notes, *(f"{each}, so its settings are ignored." for each in broken)]
        notes += [f"{s.path} is over 1 MiB, and is only counted." for s in self.sources if len(s.text) > MAX_BYTES]
        return list(dict.fromkeys(notes))


class Page(NamedTuple):
    """A Markdown file that reaches a model, once however many vendors and links lead to it."""

    source: Source
    outline: Outline
    vendors: tuple[str, ...]


def baselines(
    vendors: Sequence[str], folder: Path, drafts: Mapping[Path, bytes] = MappingProxyType({})
) -> list[Baseline]:
    """Of the vendors named, or of all."""
    if not os.path.isdir(folder):
        raise UserError(f"{folder} is not a folder.", hint="Give a folder that exists.")
    surveys = [Survey(vendor, folder, Path.home(), os.environ, drafts) for vendor in dict.fromkeys(vendors or IDS)]
    return [
        Baseline(survey, [source for source in instructions_of(survey.vendor).sources(survey) if source.text])
        for survey in surveys
    ]


def pages(loaded: Sequence[Baseline]) -> list[Page]:
    readers: dict[Path, dict[str, Source]] = {}
    for baseline in loaded:
        for source in baseline.sources:
            if is_markdown(source) and len(source.text) <= MAX_BYTES:
                readers.setdefault(real(source.path), {})[baseline.vendor] = source
    found = []
    for path, views in readers.items():
        # Vendors cut a file differently. The fullest view serves, under the file's own name if one uses that.
        fullest = max(views.values(), key=lambda source: len(source.text))
        source = fullest._replace(path=path) if any(view.path == path for view in views.values()) else fullest
        found.append(Page(source, Outline(source.text), tuple(views)))
    return found


def is_markdown(source: Source) -> bool:
    """An import may be code or data."""
    return source.kind.is_prose and source.path.suffix.lower() in (".md", ".markdown", ".mdc", ".txt", "")
