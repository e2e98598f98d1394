"""Every setting as it stands in a folder, and what set it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from garrison.base.config import REPOSITORY_FILE, ReleaseSettings, Settings, written
from garrison.base.config_keys import RELEASE_KEYS, REPOSITORY_KEYS, Key, user_keys
from garrison.base.errors import UserError
from garrison.base.git import find_checkout, real
from garrison.base.paths import config_file, state_dir
from garrison.base.variables import VARIABLES
from garrison.ledger import address
from garrison.release.project import VERSION_FILES, Project
from garrison.vendors import IDS
from garrison.world.terms import AlertKind, Outfit

USER_KEYS = user_keys(IDS, list(AlertKind), list(Outfit))


class Source(StrEnum):
    DEFAULT = "default"
    USER = "user"
    REPOSITORY = "repository"
    ENVIRONMENT = "environment"


class Setting(Struct, frozen=True):
    name: str
    # None if it is unset, or hidden.
    value: object
    hidden: bool
    source: Source
    # The file or the variable that set it.
    origin: str | None
    meaning: str


class Configuration(Struct, frozen=True):
    user_file: str
    repository_file: str
    state_folder: str
    settings: Sequence[Setting]
    variables: Sequence[Setting]


def configuration(directory: Path) -> Configuration:
    folder = real(directory)
    if not folder.is_dir():
        raise UserError(f"{directory} is not a folder.", hint="Give a folder that exists.")
    checkout = find_checkout(folder)
    root = checkout.root if checkout else folder
    if checkout:
        release = _of_release(Project(folder, checkout.root, checkout.git_dir))
    else:
        release = _set_in(config_file(), Source.USER, RELEASE_KEYS, only="release")
    layers = (
        defaults(),
        _set_in(config_file(), Source.USER, USER_KEYS),
        _set_in(root / REPOSITORY_FILE, Source.REPOSITORY, REPOSITORY_KEYS),
        release,
        _of_environment(),
    )
    latest = {setting.name: setting for layer in layers for setting in layer}
    return Configuration(
        user_file=str(config_file()),
        repository_file=str(root / REPOSITORY_FILE),
        state_folder=str(state_dir()),
        settings=[latest[name] for name in sorted(latest)],
        variables=list(_variables()),
    )


def defaults() -> Iterator[Setting]:
    """A key that stands for many, such as `prices.*`, is listed too, so that it can be found."""
    for table, keys in ((Settings(), USER_KEYS), (ReleaseSettings(), RELEASE_KEYS)):
        for name, key in keys.items():
            value = getattr(table, key.field)
            yield Setting(name, None if isinstance(value, Mapping) else value, False, Source.DEFAULT, None, key.meaning)


def _set_in(path: Path, source: Source, keys: Mapping[str, Key], only: str | None = None) -> Iterator[Setting]:
    for parts, key, value in written(path, keys, only):
        yield _setting(".".join(parts), key, value, source, str(path))


def _of_release(project: Project) -> Iterator[Setting]:
    """`release` has an order of its own. So it gives the values, and each is credited to the last file that has it."""
    files = {project.root / REPOSITORY_FILE: Source.REPOSITORY, project.folder / REPOSITORY_FILE: Source.REPOSITORY}
    origins = {
        (key.field, repr(value)): (source, path)
        for path, source in ({config_file(): Source.USER} | files).items()
        for _, key, value in written(path, RELEASE_KEYS, only="release")
    }
    for name, key in RELEASE_KEYS.items():
        value = getattr(project.settings, key.field)
        if found := origins.get((key.field, repr(value))):
            yield _setting(name, key, value, found[0], str(found[1]))
        elif value != getattr(ReleaseSettings(), key.field):
            yield _setting(name, key, value, Source.REPOSITORY, str(project.first_of(*VERSION_FILES)))


def _of_environment() -> Iterator[Setting]:
    if (url := os.environ.get(address.VARIABLE)) is not None:
        yield _setting("ledger.url", USER_KEYS["ledger.url"], url, Source.ENVIRONMENT, address.VARIABLE)


def _variables() -> Iterator[Setting]:
    for name, (meaning, private) in VARIABLES.items():
        if name in os.environ:
            yield Setting(name, None if private else os.environ[name], private, Source.ENVIRONMENT, name, meaning)
        else:
            yield Setting(name, None, False, Source.DEFAULT, None, meaning)


def _setting(name: str, key: Key, value: object, source: Source, origin: str) -> Setting:
    return Setting(name, None if key.private else value, key.private, source, origin, key.meaning)
