"""A first rubric, to edit."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import tomlkit

from garrison.base.errors import UserError
from garrison.base.saving import replace_file, writing
from garrison.base.text import encodable
from garrison.classify.labelled import read_labelled
from garrison.classify.rubric import Category, Rubric, check_rubric, load_rubric

_HEAD = """\
# Once a rubric has been used, raise its version with every change to it or to its examples.
name = {name}
version = 1

# Only the TypeSafe back end reads instructions, descriptions and criteria, and a reviewer is shown them.
# The local one learns from the examples and the category names alone: give it ten or more of each.
instructions = "Choose the one category that fits the text best."
{examples_file}
# "all": every prediction waits for a person. After `garrison classify validate` passes, "uncertain" accepts those
# that are sure enough.
review_policy = "all"
"""
_CATEGORY = """
[[category]]{remark}
name = {name}
include = {include}
exclude = {exclude}
examples = {examples}
"""
_STARTERS = (
    Category(
        "bug",
        include=("Something that used to work, or is documented to, does not",),
        exclude=("It works as designed, and the writer wants another design",),
        examples=("The app crashes when I open the settings", "Saving a file gives error 500"),
    ),
    Category(
        "feature request",
        include=("The writer wants something that does not exist yet",),
        examples=("Please add a dark theme", "It would be nice to export to PDF"),
    ),
    Category("other", include=("No other category fits",), examples=("Thanks for the quick reply", "Are you hiring?")),
)


def init(
    path: str | os.PathLike[str],
    examples: str | os.PathLike[str] | None = None,
    *,
    name: str | None = None,
    on_note: Callable[[str], None] = lambda note: None,
) -> Rubric:
    """Write a new rubric. Its categories are the labels of `examples`, or else three to replace."""
    path, examples = Path(path), Path(examples) if examples else None
    if os.path.lexists(path):
        raise UserError(f"{path} already exists, and is left as it is.", hint="Edit it, or name another file.")
    counts = Counter(each.label for each in read_labelled(examples, (), on_note)) if examples else Counter[str]()
    categories = tuple(map(Category, sorted(counts, key=str.casefold))) or _STARTERS
    rubric = Rubric(name=encodable(name or _name_for(path)).strip(), version="1", categories=categories)
    check_rubric(rubric, str(examples or path))
    source = '# examples_file = "examples.csv"    # more examples, as text,label\n'
    if examples:
        source = f"examples_file = {_toml(_way_to(examples, path.parent))}\n"
    parts = [_HEAD.format(name=_toml(rubric.name), examples_file=source)]
    for category in categories:
        fields = {key: _toml(getattr(category, key)) for key in ("name", "include", "exclude", "examples")}
        remark = f"    # {counts[category.name]:,} in the examples file" if counts else ""
        parts.append(_CATEGORY.format(remark=remark, **fields))
    with writing():
        replace_file(path, "".join(parts).encode())
    return load_rubric(path)


def _name_for(path: Path) -> str:
    """Versions are kept by name, so not every project's rubric should be called `rubric`."""
    return (path.absolute().parent.name or path.stem) if path.stem.lower() == "rubric" else path.stem


def _way_to(examples: Path, folder: Path) -> str:
    """Relative, so that the two can move together, unless they have nothing to do with each other."""
    ends = os.path.realpath(examples), os.path.realpath(folder)
    return encodable(ends[0] if os.path.commonpath(ends) == "/" else os.path.relpath(*ends))


def _toml(value: str | tuple[str, ...]) -> str:
    return tomlkit.item(value).as_string()
