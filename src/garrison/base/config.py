"""Settings: the defaults, then the user's config.toml, then a repository's garrison.toml."""

import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from garrison.base.errors import UserError
from garrison.base.paths import config_file
from garrison.base.text import decode_saved

REPOSITORY_FILE = "garrison.toml"
MAX_BYTES = 1_000_000
HOST_NAME = "a name or address that `ssh` takes, such as build or ada@10.0.0.7, other than local"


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


class _Key(NamedTuple):
    field: str
    expected: str
    accepts: Callable[[Any], bool]
    # Whether the value may hold a key, which an error would carry into a log.
    private: bool = False
    # Whether the value is a table, and not a section of further keys.
    whole: bool = False


def _whole(low: int, high: int) -> Callable[[Any], bool]:
    return lambda value: type(value) is int and low <= value <= high


def _list_of(accepts: Callable[[str], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(isinstance(v, str) and accepts(v) for v in value)


def _one_of(*choices: str) -> tuple[str, Callable[[Any], bool]]:
    return f"one of {', '.join(choices)}", choices.__contains__


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _is_text_or_empty(value: Any) -> bool:
    return value == "" or _is_text(value)


def _is_switch(value: Any) -> bool:
    return isinstance(value, bool)


def _is_command(value: Any) -> bool:
    if not _list_of(lambda word: "\0" not in word)(value):
        return False
    # A relative path would name another program in each folder that Garrison is started in.
    return not value or value[0].startswith(("/", "~/")) or (value[0] != "" and "/" not in value[0])


def is_host_name(name: str) -> bool:
    """Nothing that ssh would take for an option, or that a shell would read when a command with it is pasted."""
    is_plain = name.isascii() and all(letter.isalnum() or letter in "_.@:/%+-" for letter in name)
    return is_plain and 0 < len(name) <= 255 and name[0] != "-" and name != "local"


def _is_price(value: Any) -> bool:
    required, optional = {"input", "output"}, {"cache_read", "cache_write", "cache_write_1h"}
    if not (isinstance(value, dict) and required <= value.keys() <= required | optional):
        return False
    return all(type(dollars) in (int, float) and 0 <= dollars <= 1_000_000 for dollars in value.values())


_PRICE = (
    "the dollars for a million tokens of `input` and `output`, and if they differ, of `cache_read`, `cache_write` and "
    '`cache_write_1h`. Quote a name that has a dot, as in [prices."gpt-5.5"]'
)
_is_tokens = _whole(1_000, 1_000_000_000)
_is_folder_list = _list_of(lambda folder: folder.startswith(("/", "~/")) and "\0" not in folder)
_TOKENS = "a whole number of tokens, 1000 or more, such as 250000"
_HANDOFF_KEYS = {
    f"handoff.{field}": _Key(field, f"a whole number from {low} to {high}", _whole(low, high))
    for field, low, high in (
        ("max_brief_tokens", 300, 100_000),
        ("max_turns", 1, 100_000),
        ("max_summary_chars", 20, 100_000),
        ("max_notes", 0, 1_000),
        ("max_note_chars", 20, 10_000),
    )
}
_COMMANDS = 'a list of the first words of commands, such as ["just check"]', _list_of(_is_text)
_GUARD_KEYS = {
    "guard.leases": _Key("guard_leases", *_one_of("off", "warn", "file", "worktree")),
    "guard.context": _Key("guard_context", *_one_of("off", "handoff", "closeout")),
    "guard.distill": _Key("guard_distill", "true or false", _is_switch),
    "guard.distill_commands": _Key("guard_distill_commands", *_COMMANDS),
    "guard.distill_except": _Key("guard_distill_except", *_COMMANDS),
}
_REMOTE_KEYS = {
    "remote.hosts": _Key("hosts", f"a list, each {HOST_NAME}", _list_of(is_host_name)),
    "remote.commands.*": _Key("host_commands", 'shell text, such as "~/venv/bin/garrison"', _is_text, private=True),
    "remote.batch_every_s.*": _Key("host_batches_s", "a whole number of seconds, from 5 to 3600", _whole(5, 3_600)),
}
_LEDGER_KEYS = {"ledger.url": _Key("ledger_url", 'a PostgreSQL URL, or "local"', _is_text, private=True)}
_SHELL = 'a shell command, or "" for none', _is_text_or_empty
_PATHS = 'a list of paths in the project, such as ["src/version.go"]', _list_of(_is_text)
_RELEASE_KEYS = {
    "release.tag_prefix": _Key("tag_prefix", 'text, such as "linklit-v"', _is_text_or_empty),
    **{f"release.{field}": _Key(field, *_SHELL, private=True) for field in ("test", "build", "publish")},
    **{f"release.{field}": _Key(field, *_PATHS) for field in ("files", "generated")},
    "release.dist": _Key("dist", 'a folder in the project, such as "out"', _is_text),
    "release.remote": _Key("remote", 'the name of a git remote, such as "origin"', _is_text),
    "release.message": _Key("message", 'text, such as "chore: release {tag}"', _is_text),
}
# A cloned repository is not the user: it may tune its own sessions' context and handoffs, and name a command that runs
# only when the user types `worktree new`.
_REPOSITORY_KEYS = {
    "context.handoff_goal_tokens": _Key("handoff_goal_tokens", _TOKENS, _is_tokens),
    "worktree.setup": _Key("worktree_setup", 'a shell command, such as "npm ci"', _is_text, private=True),
    **_HANDOFF_KEYS,
}


def load_settings(
    *, vendor_ids: Collection[str], alert_kinds: Collection[str], outfits: Collection[str] = ()
) -> Settings:
    """The user's settings. The floors above say which vendors, alerts and outfits exist."""
    kinds = f"a list drawn from {', '.join(alert_kinds)}"
    folders = 'a list of absolute folders, such as ["~/work/agent-home"]'
    command = 'a list of a program (a name, or an absolute path) and its arguments, such as ["~/bin/ping-me", "-q"]'
    delay = "a whole number of seconds, from 0 to 86400", _whole(0, 86_400)
    keys = {
        **_REPOSITORY_KEYS,
        **_GUARD_KEYS,
        **_LEDGER_KEYS,
        **_REMOTE_KEYS,
        "context.windows.*": _Key("windows", _TOKENS, _is_tokens),
        **{f"homes.{vendor}": _Key("homes", folders, _is_folder_list) for vendor in vendor_ids},
        "alerts.muted": _Key("muted_alerts", kinds, _list_of(alert_kinds.__contains__)),
        "outfits.*": _Key("outfits", f"one of {', '.join(outfits)}", list(outfits).__contains__),
        "orphans.shared": _Key("shared_programs", 'a list of program names, such as ["emacs"]', _list_of(bool)),
        "notifications.desktop": _Key("notify_desktop", "true or false", _is_switch),
        "notifications.browser": _Key("notify_browser", "true or false", _is_switch),
        "notifications.command": _Key("notify_command", command, _is_command, private=True),
        "notifications.timeout_s": _Key("notify_timeout_s", "a whole number of seconds, from 1 to 300", _whole(1, 300)),
        "notifications.kinds": _Key("notify_kinds", kinds, _list_of(alert_kinds.__contains__)),
        "notifications.delay_s": _Key("notify_delay_s", *delay),
        **{f"notifications.delays_s.{kind}": _Key("notify_delays_s", *delay) for kind in alert_kinds},
        "prices.*": _Key("prices", _PRICE, _is_price, whole=True),
        "server.port": _Key("port", "a port from 0 to 65535", _whole(0, 65_535)),
        "processes.root_pid": _Key("root_pid", "a process id", _whole(1, 2**31 - 1)),
    }
    return _overlay(Settings(), config_file(), keys)


def with_repository(settings: Settings, worktree: Path) -> Settings:
    return _overlay(settings, worktree / REPOSITORY_FILE, _REPOSITORY_KEYS)


def handoff_settings(worktree: Path) -> Settings:
    """The defaults under the `[handoff]` tables alone, so that a wrong key elsewhere costs no worker its report."""
    settings = Settings()
    for path in (config_file(), worktree / REPOSITORY_FILE):
        settings = _overlay(settings, path, _HANDOFF_KEYS, only="handoff")
    return settings


def guard_section() -> Settings:
    """The defaults under the user's `[guard]` table alone, so that a wrong key elsewhere switches no guard off."""
    return _overlay(Settings(), config_file(), _GUARD_KEYS, only="guard")


def ledger_url() -> str | None:
    """From the user's `[ledger]` table alone, so that a wrong key elsewhere costs no worker its report."""
    return _overlay(Settings(), config_file(), _LEDGER_KEYS, only="ledger").ledger_url


def with_release(settings: ReleaseSettings, path: Path) -> ReleaseSettings:
    """Under the `[release]` table of that file alone."""
    return _overlay(settings, path, _RELEASE_KEYS, only="release")


def _overlay(settings: _Table, path: Path, keys: Mapping[str, _Key], only: str | None = None) -> _Table:
    values = settings._asdict()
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
        known = values[key.field]
        values[key.field] = {**known, parts[-1]: value} if isinstance(known, Mapping) else value
    return type(settings)(**values)


def _wildcard(parts: tuple[str, ...]) -> str:
    return ".".join((*parts[:-1], "*"))


def _leaves(
    table: Mapping[str, Any], keys: Mapping[str, _Key], above: tuple[str, ...] = ()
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
        return tomllib.loads(decode_saved(path.read_bytes()))
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.", hint="Check its permissions.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text.", hint="Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}.", hint="Fix that line.") from error
