"""The keys that a settings file may hold: what each means, what it accepts, and the field that it fills.

`garrison config` and docs/reference-settings.md are made from these tables.
"""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

HOST_NAME = "a name or address that `ssh` takes, such as build or ada@10.0.0.7, other than local"


class Key(NamedTuple):
    field: str
    meaning: str
    expected: str
    accepts: Callable[[Any], bool]
    # Whether the value may hold a secret, which neither an error nor `garrison config` may show.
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


def _from(low: int, high: int, unit: str = "") -> tuple[str, Callable[[Any], bool]]:
    return f"a whole number {unit and f'of {unit}, '}from {low} to {high}", _whole(low, high)


_PRICE = (
    "the dollars for a million tokens of `input` and `output`, and if they differ, of `cache_read`, `cache_write` and "
    '`cache_write_1h`. Quote a name that has a dot, as in [prices."gpt-5.5"]',
    _is_price,
)
_FOLDERS = (
    'a list of absolute folders, such as ["~/work/agent-home"]',
    _list_of(lambda folder: folder.startswith(("/", "~/")) and "\0" not in folder),
)
_PROGRAM = (
    'a list of a program (a name, or an absolute path) and its arguments, such as ["~/bin/ping-me", "-q"]',
    _is_command,
)
_TOKENS = "a whole number of tokens, 1000 or more, such as 250000", _whole(1_000, 1_000_000_000)
_COMMANDS = 'a list of the first words of commands, such as ["just check"]', _list_of(_is_text)
_PATHS = 'a list of paths in the project, such as ["src/version.go"]', _list_of(_is_text)
_SHELL = 'a shell command, or "" for none', _is_text_or_empty
_SWITCH = "true or false", _is_switch
_DELAY = _from(0, 86_400, "seconds")

HANDOFF_KEYS = {
    f"handoff.{field}": Key(field, meaning, *_from(low, high))
    for field, meaning, low, high in (
        ("max_brief_tokens", "A brief whose estimate is higher is refused", 300, 100_000),
        ("max_turns", "The turn budget of a brief that gives none", 1, 100_000),
        ("max_summary_chars", "How much of a report's summary travels; the rest stays in its artifact", 20, 100_000),
        ("max_notes", "How many of a report's notes travel", 0, 1_000),
        ("max_note_chars", "How much of each note travels", 20, 10_000),
    )
}
GUARD_KEYS = {
    "guard.leases": Key("guard_leases", "What a write lease denies", *_one_of("off", "warn", "file", "worktree")),
    "guard.context": Key(
        "guard_context", "What an agent with a full context is told to do", *_one_of("off", "handoff", "closeout")
    ),
    "guard.distill": Key("guard_distill", "Whether noisy commands are distilled automatically", *_SWITCH),
    "guard.distill_commands": Key("guard_distill_commands", "Further commands to distill", *_COMMANDS),
    "guard.distill_except": Key("guard_distill_except", "Commands never to distill", *_COMMANDS),
}
_REMOTE_KEYS = {
    "remote.hosts": Key("hosts", "Other machines to watch", f"a list, each {HOST_NAME}", _list_of(is_host_name)),
    "remote.commands.*": Key(
        "host_commands",
        "What starts Garrison on this host",
        'shell text, such as "~/venv/bin/garrison"',
        _is_text,
        private=True,
    ),
    "remote.batch_every_s.*": Key(
        "host_batches_s", "Read this host so often, and do not stream it", *_from(5, 3_600, "seconds")
    ),
}
LEDGER_KEYS = {
    "ledger.url": Key(
        "ledger_url",
        "Where handoffs, claims and batches are kept",
        'a PostgreSQL URL, or "local"',
        _is_text,
        private=True,
    )
}
RELEASE_KEYS = {
    "release.tag_prefix": Key(
        "tag_prefix", "What stands before the version in a tag", 'text, such as "linklit-v"', _is_text_or_empty
    ),
    "release.test": Key("test", "What must pass before a release", *_SHELL, private=True),
    "release.build": Key("build", "What builds the artifacts", *_SHELL, private=True),
    "release.publish": Key("publish", "What publishes the artifacts, after the push", *_SHELL, private=True),
    "release.files": Key("files", "The files that hold the version, in place of a search", *_PATHS),
    "release.generated": Key("generated", "What the build changes, to be committed too", *_PATHS),
    "release.dist": Key(
        "dist", "The folder of the artifacts, if not dist", 'a folder in the project, such as "out"', _is_text
    ),
    "release.remote": Key(
        "remote", "Where to push, if not where git would", 'the name of a git remote, such as "origin"', _is_text
    ),
    "release.message": Key("message", "For the commit and the tag", 'text, such as "chore: release {tag}"', _is_text),
}
# A cloned repository is not the user: it may tune its own sessions' context and handoffs, and name a command that runs
# only when the user types `worktree new`.
REPOSITORY_KEYS = {
    "context.handoff_goal_tokens": Key(
        "handoff_goal_tokens", "The context by which a session should have handed off", *_TOKENS
    ),
    "worktree.setup": Key(
        "worktree_setup",
        "What `worktree new` runs in a new checkout",
        'a shell command, such as "npm ci"',
        _is_text,
        private=True,
    ),
    **HANDOFF_KEYS,
}


def user_keys(vendor_ids: Collection[str], alert_kinds: Collection[str], outfits: Collection[str]) -> dict[str, Key]:
    """All of config.toml but `[release]`. The floors above say which vendors, alerts and outfits exist."""
    kinds = f"a list drawn from {', '.join(alert_kinds)}", _list_of(alert_kinds.__contains__)
    names = 'a list of program names, such as ["emacs"]', _list_of(bool)
    home = Key("homes", "Folders to read besides this vendor's usual one", *_FOLDERS)
    delay = Key("notify_delays_s", "The delay for this kind of alert alone", *_DELAY)
    return {
        **REPOSITORY_KEYS,
        **GUARD_KEYS,
        **LEDGER_KEYS,
        **_REMOTE_KEYS,
        "context.windows.*": Key(
            "windows", "This model's window, where the built-in table lacks it or is wrong", *_TOKENS
        ),
        **{f"homes.{vendor}": home for vendor in vendor_ids},
        "alerts.muted": Key("muted_alerts", "The kinds of alert to hide", *kinds),
        "outfits.*": Key("outfits", "What subagents of this type, or glob, wear on the map", *_one_of(*outfits)),
        "orphans.shared": Key("shared_programs", "Globs of further programs that are never orphans", *names),
        "notifications.desktop": Key("notify_desktop", "Whether notifications show on the desktop", *_SWITCH),
        "notifications.browser": Key("notify_browser", "Whether notifications are offered to open pages", *_SWITCH),
        "notifications.command": Key(
            "notify_command", "Your own program, run for each notification", *_PROGRAM, private=True
        ),
        "notifications.timeout_s": Key("notify_timeout_s", "How long your program may run", *_from(1, 300, "seconds")),
        "notifications.kinds": Key("notify_kinds", "The kinds of alert to be told of, if not all", *kinds),
        "notifications.delay_s": Key("notify_delay_s", "How long an alert must stand before you are told", *_DELAY),
        **{f"notifications.delays_s.{kind}": delay for kind in alert_kinds},
        "prices.*": Key(
            "prices", "What this model, or glob, costs, in place of the bundled price", *_PRICE, whole=True
        ),
        "server.port": Key(
            "port", "Where the map is served; 0 is anywhere", "a port from 0 to 65535", _whole(0, 65_535)
        ),
        "processes.root_pid": Key(
            "root_pid", "Only this process and its descendants count as running", "a process id", _whole(1, 2**31 - 1)
        ),
    }
