"""Which files of a project are tests, which are the code under test, and which name its dependencies. Pure.

The rules go by names, in the usual layouts of many languages. A plan's `test_files` adds to them.
"""

import posixpath
import re
import shlex
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

from garrison.sprint.plan import Plan

_TEST_FOLDER = re.compile(r"(?i:_*(?:tests?|spec|e2e|testdata|test[-_]data)_*|__\w+__|.+[._-]tests?)|t|\w+Tests?")
# Products have folders of these names too.
_TEST_DATA_FOLDER = re.compile(r"(?i:specs|fixtures?|snapshots?|mocks)")
# A command's name comes after these.
_STARTS = (";", "&", "&&", "|", "||")
_INTERPRETER = re.compile(r"(?:.*/)?(?:(?:ba|da|z)?sh|python[\d.]*|node|ruby|perl|php)")
_TEST_NAME = re.compile(r"(?i:(?:tests?|conftest)[._-].*|.*[._-](?:tests?|spec|cy)\..+)|test[A-Z].*|\w+Tests?\.\w+")
_CODE = re.compile(
    r".*\.(?:py|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|rb|php|java|kt|scala|swift|cs|c|cc|cpp|h|hpp|zig|exs?|erl|hs|ml|lua"
    r"|pl|pm|dart|r|jl|sh)"
)
# A test run reads these wherever the code under test comes from.
_TOOLING = re.compile(r"(?:setup|noxfile|tasks|manage|fabfile|sitecustomize|build|gulpfile)\.\w+|.*\.config\.\w+|\..*")
_MANIFEST = re.compile(
    r"package\.json|.*[.-]lock(?:b|\.json|\.yaml)?|pyproject\.toml|setup\.(?:py|cfg)|requirements.*\.txt|Pipfile"
    r"|Cargo\.toml|go\.(?:mod|sum)|Gemfile|composer\.json|pom\.xml|build\.gradle.*|mix\.exs"
)
_CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", "node_modules", ".DS_Store")
_COVERAGE = re.compile(r"\.coverage(?:\..+)?")
_IMPORT = re.compile(r"^.*\b(?:import|from|require|require_relative|use|include|source|load)\b.*$", re.MULTILINE)
_TEST_DEFINITION = re.compile(
    r"^\+\s*(?:(?:async )?def test|func Test|#\[(?:\w+::)?test|@Test\b|(?:it|test)(?:\.\w+)?[ (]+['\"`])", re.MULTILINE
)


def words_of(command: str) -> list[str]:
    """A shell command's words, as far as they can be told without running it."""
    words = shlex.shlex(command, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    try:
        return list(words)
    except ValueError:
        return command.split()


def is_test(path: str, plan: Plan) -> bool:
    """Fixtures count, and so does a script that the test command runs. The last of the plan's globs decides first."""
    within = posixpath.relpath(f"/{path}", f"/{plan.directory}")
    for entry in reversed(plan.test_files):
        glob = entry.removeprefix("!")
        if any(fnmatchcase(each, pattern) for each in (within, path) for pattern in (glob, f"{glob.rstrip('/')}/*")):
            return glob == entry
    *folders, name = PurePosixPath(within).parts
    return bool(
        _TEST_NAME.fullmatch(name)
        or any(map(_TEST_FOLDER.fullmatch, folders))
        or any(map(_TEST_DATA_FOLDER.fullmatch, folders[:1] if _CODE.fullmatch(name) else folders))
        or within in _scripts(plan.test)
    )


# Asked for each file of the project.
@lru_cache(maxsize=1)
def _scripts(command: str) -> set[str]:
    """A file that is given to a compiler or a linter is the code under test."""
    pairs = pairwise([";", *words_of(command)])
    return {posixpath.normpath(word) for before, word in pairs if before in _STARTS or _INTERPRETER.fullmatch(before)}


def is_code(path: str, plan: Plan) -> bool:
    name = posixpath.basename(path)
    return bool(_CODE.fullmatch(name)) and not _TOOLING.fullmatch(name) and not is_test(path, plan)


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.fullmatch(posixpath.basename(path)))


def is_cache(path: str) -> bool:
    """What tools leave behind, in a project whose .gitignore forgets it."""
    *folders, name = parts = path.split("/")
    if "node_modules" in folders and any(map(_TEST_FOLDER.fullmatch, folders[: folders.index("node_modules")])):
        return False
    return any(part in _CACHES for part in parts) or bool(_COVERAGE.fullmatch(name))


def imports_any(test: str, code: Iterable[str]) -> bool:
    """Whether the text of a test seems to load one of these files."""
    modules = {
        path.parent.name if path.stem in ("__init__", "index") else path.stem for path in map(PurePosixPath, code)
    }
    return any(modules.intersection(re.findall(r"[\w-]+", line)) for line in _IMPORT.findall(test))


def adds_a_test(patch: str) -> bool:
    return bool(_TEST_DEFINITION.search(patch))
