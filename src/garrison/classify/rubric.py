"""A rubric, and its file. The struct is stored with its batches: add to its fields, with defaults."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable
from datetime import date
from difflib import get_close_matches
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from garrison.base.errors import UserError
from garrison.base.syntax import parse_toml
from garrison.base.text import decode_saved, encodable, schema_problem
from garrison.classify.labelled import gist, read_labelled, tidy
from garrison.classify.tables.decoding import unreadable

MAX_BYTES = 5_000_000
MAX_CATEGORIES = 1_000
_MAX_NAME_CHARS = 200
_VERSION = re.compile(r"[vV]?[0-9]{1,18}([.-][0-9]{1,18}){0,5}")

Policy = Literal["all", "uncertain"]


class Category(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    description: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()


class Example(Struct, frozen=True, array_like=True):
    text: str
    label: str
    from_typesafe: bool = False


class Rubric(Struct, frozen=True, kw_only=True, dict=True):
    name: str
    version: str
    instructions: str = ""
    review_policy: Policy = "all"
    categories: tuple[Category, ...]
    examples_file: str | None = None
    # Its rows, so that a batch can be resumed whatever becomes of that file.
    filed_examples: tuple[Example, ...] = ()

    @cached_property
    def hash(self) -> str:
        """Of all that can change a prediction. So a rubric whose policy is relaxed is still the validated one."""
        content = self.name, self.instructions, self.categories, self.filed_examples
        return hashlib.sha256(msgspec.json.encode(content)).hexdigest()

    @property
    def names(self) -> list[str]:
        return [category.name for category in self.categories]

    @property
    def examples(self) -> list[Example]:
        """Each once, those of the rubric's own file first."""
        written = (Example(text, category.name) for category in self.categories for text in category.examples)
        distinct: dict[tuple[str, str], Example] = {}
        for example in (*written, *self.filed_examples):
            distinct.setdefault((gist(example.text), example.label), example)
        return list(distinct.values())


class _File(Struct, kw_only=True, forbid_unknown_fields=True):
    name: str
    version: str
    instructions: str = ""
    examples_file: str = ""
    review_policy: str = "all"
    category: tuple[Category, ...] = ()


def version_order(version: str) -> tuple[int, ...]:
    """`2`, `2.0` and `v2` are one version."""
    numbers = [int(part) for part in re.findall("[0-9]+", version)]
    while numbers and not numbers[-1]:
        numbers.pop()
    return tuple(numbers)


def load_rubric(path: str | PathLike[str], *, on_note: Callable[[str], None] = lambda note: None) -> Rubric:
    """A rubric from its TOML file, with the examples of its `examples_file`."""
    path = Path(path)
    file = _parse(path)
    names, filed = [category.name for category in file.category], []
    source = path.parent / os.path.expanduser(file.examples_file) if file.examples_file else None
    if source:
        filed = [Example(each.text, each.label, each.from_typesafe) for each in read_labelled(source, names, on_note)]
    rubric = Rubric(
        name=file.name,
        version=file.version,
        instructions=file.instructions,
        review_policy=_policy(path, file.review_policy),
        categories=file.category or tuple(map(Category, dict.fromkeys(example.label for example in filed))),
        examples_file=encodable(os.path.abspath(source)) if source else None,
        filed_examples=tuple(filed),
    )
    check_rubric(rubric, str(path))
    return rubric


def as_if_loaded(given: Rubric) -> Rubric:
    """For one that was made in code, since making a struct checks nothing."""
    try:
        rubric = msgspec.json.decode(msgspec.json.encode(given), type=Rubric)
    except (TypeError, ValueError, msgspec.DecodeError) as error:
        problem = f"The rubric is faulty: {schema_problem(error)}."
        raise UserError(problem, hint="Give each field its declared type.") from error
    check_rubric(rubric, "The rubric")
    return rubric


def check_rubric(rubric: Rubric, name: str) -> None:
    if not _VERSION.fullmatch(rubric.version):
        problem = f"{name}: the version `{rubric.version[:40]}` cannot be put in order with others."
        raise UserError(problem, hint='Make it a number, such as 2 or "1.3.0".')
    for each in (rubric.name, *rubric.names):
        if not each or len(each) > _MAX_NAME_CHARS or re.search(r"[\x00-\x1f]", each):
            hint = f"Give the rubric and each category a name of one line, up to {_MAX_NAME_CHARS} characters."
            raise UserError(f"{name}: `{each[:40]}` cannot be a name.", hint=hint)
    if len(rubric.names) < 2:
        raise UserError(f"{name} has fewer than two categories.", hint="Add one, such as `other`.")
    if len(rubric.names) > MAX_CATEGORIES:
        raise UserError(f"{name} has over {MAX_CATEGORIES:,} categories.", hint="Merge some, or sort in two steps.")
    if strays := {example.label for example in rubric.filed_examples} - {*rubric.names}:
        raise UserError(f"{name} has examples of `{min(strays)}`, which is no category.", hint="Add that category.")
    for each, count in Counter(map(gist, rubric.names)).items():
        if count > 1:
            raise UserError(f"{name} has {count} categories named `{each}`.", hint="Merge them, or rename one.")


def _policy(path: Path, given: str) -> Policy:
    if gist(given) not in ("all", "uncertain"):
        raise UserError(
            f"{path}: review_policy cannot be `{given[:40]}`.",
            hint='Make it "all", or once the rubric is validated, "uncertain".',
        )
    return "all" if gist(given) == "all" else "uncertain"


def _parse(path: Path) -> _File:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UserError(f"{path} is over {MAX_BYTES:,} bytes.", hint="Move its examples to an `examples_file`.")
        # As text, since version 1.10 is not version 1.1.
        fields = _tidied(parse_toml(decode_saved(data), parse_float=str))
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text.", hint="Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        hint = "Fix that line." if path.suffix.lower() == ".toml" else "Name the rubric first, and then the items."
        raise UserError(f"{path} is not valid TOML: {error}.", hint=hint) from error
    try:
        return msgspec.convert(fields, _File)
    except msgspec.ValidationError as error:
        raise _misfit(path, error) from error


def _tidied(value: Any, key: str = "") -> Any:
    """What people type, as what they mean: a number for a name, one text for a list, and stray spaces."""
    if isinstance(value, dict):
        return {name: _tidied(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [inner for inner in map(_tidied, value) if inner != ""]
    if type(value) not in (str, int, date):
        return value
    return _tidied([value]) if key in ("include", "exclude", "examples") else tidy(str(value))


def _misfit(path: Path, error: Exception) -> UserError:
    hint = (
        f"A rubric has {', '.join(_File.__struct_fields__[:-1])}, and then [[category]] tables with "
        f"{', '.join(Category.__struct_fields__)}."
    )
    if unknown := re.search(r"unknown field `(.*?)`", str(error)):
        in_category = "$.category" in str(error)
        close = get_close_matches(unknown[1].lower(), (Category if in_category else _File).__struct_fields__, n=1)
        if in_category and unknown[1] in _File.__struct_fields__:
            hint = "Move that line above the first [[category]]."
        elif close:
            hint = f"Did you mean `{close[0]}`?"
    return UserError(f"{path} is not a rubric: {schema_problem(error)}.", hint=hint)
