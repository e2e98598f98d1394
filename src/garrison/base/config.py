"""Settings: the defaults, then the user's config.toml, then a repository's garrison.toml."""

import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from garrison.base.config_keys import (
    GUARD_KEYS,
    HANDOFF_KEYS,
    LEDGER_KEYS,
    RELEASE_KEYS,
    REPOSITORY_KEYS,
    Key,
    user_keys,
)
from garrison.base.config_keys import HOST_NAME as HOST_NAME
from garrison.base.config_keys import is_host_name as is_host_name
from garrison.base.errors import UserError
from garrison.base.paths import config_file
from garrison.base.text import decode_saved

REPOSITORY_FILE = "garrison.toml"
MAX_BYTES = 1_000_000


class Settings(NamedTuple):
    handoff_goal_tokens: int = 250_000
    # Model name to its window, for models that the built-in table lacks or has wrong.
    windows: Mapping[str, int] = {}
    # Vendor id to the folders to read besides its usual one.
    homes: Mapping[str, list[str]] = {}
    muted_alerts: Collection[str] = ()
    port: int = 7433
    # Only this process and its descendants count as agents.
    root_pid: int | None = None
    # A subagent's type, or a glob of types, to its outfit, in the order of the file.
    outfits: Mapping[str, str] = {}
    # Globs of the names of programs that are never orphans, besides the built-in ones.
    shared_programs: Collection[str] = ()
    notify_desktop: bool = True
    notify_browser: bool = True
    # A program and its arguments.
    notify_command: Sequence[str] = ()
    notify_timeout_s: int = 10
    # None for every kind of alert.
    notify_kinds: Collection[str] | None = None
    notify_delay_s: int = 5
    # A kind of alert to its own delay.
    notify_delays_s: Mapping[str, int] = {}
    max_brief_tokens: int = 2_000
    # For a brief that names no budget of its own.
    max_turns: int = 200
    max_summary_chars: int = 2_000
    max_notes: int = 20
    max_note_chars: int = 300
    guard_leases: str = "file"
    guard_context: str = "handoff"
    guard_distill: bool = True
    # The first words of commands to distill besides the built-in ones, and of those to leave alone.
    guard_distill_commands: Sequence[str] = ()
    guard_distill_except: Sequence[str] = ()
    # A shell command that makes a new worktree usable.
    worktree_setup: str | None = None
    # A model's name, or a glob of names, to its dollars for a million tokens of each kind, in the order of the file.
    prices: Mapping[str, Mapping[str, float]] = {}
    # The remote hosts to watch, as `ssh` knows them.
    hosts: Sequence[str] = ()
    # A host's name to the shell text that starts Garrison there.
    host_commands: Mapping[str, str] = {}
    # A host's name to the seconds between its readings, if it is not to be streamed.
    host_batches_s: Mapping[str, int] = {}

    ledger_url: str | None = None


class ReleaseSettings(NamedTuple):
    """None is unset. An empty command switches its step off."""

    tag_prefix: str | None = None
    files: Sequence[str] | None = None
    test: str | None = None
    build: str | None = None
    publish: str | None = None
    dist: str | None = None
    generated: Sequence[str] = ()
    remote: str | None = None
    message: str = "Release {tag}"


_Table = TypeVar("_Table", Settings, ReleaseSettings)


def load_settings(
    *, vendor_ids: Collection[str], alert_kinds: Collection[str], outfits: Collection[str] = ()
) -> Settings:
    """The user's settings. The floors above say which vendors, alerts and outfits exist."""
    return _overlay(Settings(), config_file(), user_keys(vendor_ids, alert_kinds, outfits))


def with_repository(settings: Settings, worktree: Path) -> Settings:
    return _overlay(settings, worktree / REPOSITORY_FILE, REPOSITORY_KEYS)


def handoff_settings(worktree: Path) -> Settings:
    """The defaults under the `[handoff]` tables alone, so that a wrong key elsewhere costs no worker its report."""
    settings = Settings()
    for path in (config_file(), worktree / REPOSITORY_FILE):
        settings = _overlay(settings, path, HANDOFF_KEYS, only="handoff")
    return settings


def guard_section() -> Settings:
    """The defaults under the user's `[guard]` table alone, so that a wrong key elsewhere switches no guard off."""
    return _overlay(Settings(), config_file(), GUARD_KEYS, only="guard")


def ledger_url() -> str | None:
    """From the user's `[ledger]` table alone, so that a wrong key elsewhere costs no worker its report."""
    return _overlay(Settings(), config_file(), LEDGER_KEYS, only="ledger").ledger_url


def with_release(settings: ReleaseSettings, path: Path) -> ReleaseSettings:
    """Under the `[release]` table of that file alone."""
    return _overlay(settings, path, RELEASE_KEYS, only="release")


def written(path: Path, keys: Mapping[str, Key], only: str | None = None) -> Iterator[tuple[tuple[str, ...], Key, Any]]:
    """What a file sets, checked: the parts of each name, its key and its value."""
    # Only `garrison release` reads `[release]`, so a mistake there stops nothing else.
    tables = {name: table for name, table in _read(path).items() if (name == only if only else name != "release")}
    for parts, value in _leaves(tables, keys):
        name = ".".join(parts)
        key = keys.get(name) or keys.get(_wildcard(parts))
        if key is None:
            raise UserError(f"{path}: {name} is not a setting of this file.", hint=_suggest(name, keys))
        if not key.accepts(value):
            shown = "what it is now" if key.private else repr(value)
            raise UserError(f"{path}: {name} cannot be {shown}.", hint=f"Make it {key.expected}.")
        yield parts, key, value


def _overlay(settings: _Table, path: Path, keys: Mapping[str, Key], only: str | None = None) -> _Table:
    values = settings._asdict()
    for parts, key, value in written(path, keys, only):
        known = values[key.field]
        values[key.field] = {**known, parts[-1]: value} if isinstance(known, Mapping) else value
    return type(settings)(**values)


def _wildcard(parts: tuple[str, ...]) -> str:
    return ".".join((*parts[:-1], "*"))


def _leaves(
    table: Mapping[str, Any], keys: Mapping[str, Key], above: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in table.items():
        parts = (*above, name)
        dotted = ".".join(parts)
        is_section = any(key.startswith(f"{dotted}.") for key in keys)
        is_leaf = dotted in keys or (_wildcard(parts) in keys and keys[_wildcard(parts)].whole)
        if isinstance(value, dict) and not is_leaf and (value or is_section):
            yield from _leaves(value, keys, parts)
        else:
            yield parts, value


def _suggest(name: str, keys: Collection[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, keys, n=1, cutoff=0.75)
    return f"Did you mean {close[0]}?" if close else f"Remove it, or use one of: {', '.join(keys)}."


def _read(path: Path) -> dict[str, Any]:
    try:
        if not path.exists():
            return {}
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is not a text file under 1 MB.", hint="Move it out of the way.")
        text = decode_saved(path.read_bytes())
        # With so few dots no key is too deep, and a hook is spared the import.
        if text.count(".") < 100:
            return tomllib.loads(text)
        from garrison.base.syntax import parse_toml

        return parse_toml(text)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.", hint="Check its permissions.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text.", hint="Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}.", hint="Fix that line.") from error
