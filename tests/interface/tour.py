"""Every command that takes `--json`, called once in a small project, for the fields that it prints.

A list that is empty here would hide the fields of its items, and a null those of its object. So where a command prints
a typed value, the fields are read from the type.
"""

import json
import subprocess
import sys
from contextlib import chdir
from dataclasses import is_dataclass
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import msgspec
from msgspec import inspect as kinds

from garrison.base.paths import config_file
from garrison.cli.help import walk
from garrison.cli.main import garrison
from garrison.handoff.api import WaveSignal, WaveStatus
from garrison.monitor.cleanup import Cleanup
from garrison.sprint.account import Account
from garrison.sprint.cancelling import Cancellation
from garrison.usage.tools import ToolRow
from garrison.world.cleanup import RecordedStop
from garrison.world.quota import Quota
from tests.classify.desk import QUICK_FLAGS, RUBRIC, numbered, write_csv, write_items
from tests.sprint import acting
from tests.support.calling import call
from tests.support.connectors import configure
from tests.support.running import COMMAND, git, new_repository
from tests.support.typesafe import Service
from tests.support.writers import Claude

COMMANDS = {words for words, _ in walk(garrison)}
WORKER = json.dumps([sys.executable, acting.__file__, "worker.py"])
FILES = {
    "AGENTS.md": "# Rules\n\n## Migrations\n\nNever edit a released migration.\n",
    "VERSION": "1.0.0\n",
    "cart.py": "def total(prices, discount=0):\n    return sum(prices)\n",
    "tests/__init__.py": "",
    "tests/test_sum.py": acting.TEST.format("sum", "assert total([1, 2]) == 3"),
    "worker.py": "if os.environ['GARRISON_ROLE'] == 'writer':\n    fix()\nreport()\n",
    "plan.toml": f'objective = "Subtract it"\ntest = "{sys.executable} -m unittest"\nagent.command = {WORKER}\n',
    ".gitignore": "__pycache__\n",
}
BRIEF = 'agent = "scout"\ntask = "Find the total."\nscope = ["cart.py"]\noutput_format = "One line."\n'
# By command and field, the types of what the tour does not bring about, such as a stopped wave or a quota.
UNREACHED = {
    ("sprint cancel", ""): Cancellation,
    ("sprint resume", ""): Account,
    ("wave reopen", ""): WaveStatus,
    ("wave signals", ".signals"): WaveSignal,
    ("orphans stops", ".stops"): RecordedStop,
    ("usage", ".quotas"): Quota,
    ("usage --tools", ".rows"): ToolRow,
}
QUARREL = ["Pick a port.", *["Use port 80. You are wrong.", "No, I disagree. Use port 81."] * 4]


class Tour:
    def __init__(self):
        self.found = set()

    def __call__(self, line, *more, stdin="", form=""):
        """`form` tells apart the outputs of a command that has several."""
        words = line.split()
        name = next(words[:size] for size in (2, 1) if tuple(words[:size]) in COMMANDS)
        with mock.patch("msgspec.to_builtins", wraps=msgspec.to_builtins) as converter:
            done = call(*name, "--json", *words[len(name) :], *more, stdin=stdin)
        assert done.stdout, f"{line}: {done.stderr}"
        printed = json.loads(done.stdout)
        label = " ".join(["json", *name, *form.split()])
        self.found |= {f"{label}: {path[1:]}" for path in _of_value(_typed(printed, converter.call_args_list))}
        return printed


def json_fields(home):
    """In an empty home."""
    repo = new_repository(home / "shop")
    for name, text in FILES.items():
        acting.write(repo / name, text)
    git(repo, "config", "user.name", "Test")
    git(repo, "config", "user.email", "test@example.invalid")
    git(repo, "add", ".")
    git(repo, "commit", "--message=Add the shop")
    tour = Tour()
    with chdir(repo):
        for leg in (_upkeep, _see, _guard, _hand_off, _tickets, _sprint):
            leg(tour, home)
    with chdir(home), Service() as service, mock.patch.dict("os.environ", service.variables):
        _classify(tour, home)
    for (command, field), printed in UNREACHED.items():
        tour.found |= {f"json {command}: {path[1:]}" for path in _of_type(kinds.type_info(printed), field)}
    return tour.found


def _upkeep(tour, home):
    for line in ("dochistory", "audit --vendor codex", "config", "release --dry-run", "diet AGENTS.md"):
        tour(line)
    tour("diet AGENTS.md --section Migrations --vendor codex", form="--section")
    tour("service status")
    with config_file().open("a") as settings:
        settings.write('notifications = {desktop = false, command = ["true"]}\n')
    tour("service notify-test")


def _see(tour, home):
    agent = Claude(home, Path.cwd())
    agent.prompt()
    agent.edit(Path("cart.py").absolute(), tokens=1_000)
    configure("claude", home / ".claude.json", "notes", ["false"])
    session = tour("status")["sessions"][0]["id"]
    for line in ("load", "connectors", "usage", "orphans", "orphans inspect --all", "orphans stop no", "orphans stops"):
        tour(line)
    # A real leftover would cost a double fork and a subreaper, and the command prints the same.
    with mock.patch.object(Cleanup, "keep"):
        tour("orphans keep 4242")
    tour("status --line", form="--line")
    tour("replay --at", datetime.now(UTC).isoformat(), home)
    tour("jump", session)
    tour("connectors --probe notes", form="--probe")
    tour("usage --by session", form="--by session")
    tour("usage --tools", form="--tools")
    tour("usage --session", session, form="--session")


def _guard(tour, home):
    for line in (
        "install claude --yes",
        "doctor claude",
        "uninstall --yes",
        "lease",
        "lease release",
        "worktree new b",
    ):
        tour(line)
    subprocess.run([*COMMAND, "exec", "--", "seq", "9000"], capture_output=True, check=True)
    tour("log", tour("log")["logs"][0]["id"], form="ID")
    tour("log --stats", form="--stats")


def _hand_off(tour, home):
    tour("wave open search")
    first = tour("handoff brief - --wave search", stdin=BRIEF)["assignment"]
    assignment = tour("handoff correct", first)["assignment"]
    marker = tour("handoff submit", assignment, "-", stdin='{"status": "complete", "summary": "A sum."}')["marker"]
    tour("handoff marker", assignment, stdin=marker)
    for line in ("handoff accept", "handoff show"):
        tour(line, assignment)
    for line in ("wave status", "wave signals search", "wave merge search", "gate run -- true", "gate check"):
        tour(line)
    tour("handoff cancel", tour("handoff brief -", stdin=BRIEF)["assignment"])
    artifact = tour("artifact put cart.py")["id"]
    for line in ("artifact show", "artifact read"):
        tour(line, artifact)
    for line in ("artifact list", "artifact export", "handoff write --goal Sum", "handoff resume"):
        tour(line)
    tour("ledger backup", home / "backup.db")
    tour("ledger copy", home / "backup.db", "local")
    turns = (json.dumps({"agent": "ab"[number % 2], "text": text}) for number, text in enumerate(QUARREL))
    tour("signals -", stdin="\n".join(turns))


def _tickets(tour, home):
    for line in ("next --reserve Sum", "open 1", "start 1", "show 1", "list", "block 1", "close 1"):
        tour(f"ticket {line}")


def _sprint(tour, home):
    tour("sprint init")
    tour("sprint run plan.toml --dry-run", form="--dry-run")
    sprint = tour("sprint run plan.toml")["sprint"]
    for line in ("status", "report", "clean"):
        tour(f"sprint {line}", sprint)


def _classify(tour, home):
    tour("classify init")
    (home / "desk.toml").write_text(RUBRIC)
    write_items(numbered(1))
    write_csv("gold.csv", ["text", "label"], [[text, "bug"] for text in numbered(3)])
    tour("classify run desk.toml items.csv -o out.csv --dry-run", *QUICK_FLAGS, form="--dry-run")
    tour("classify run desk.toml items.csv -o out.csv", *QUICK_FLAGS)
    tour("classify status out.csv", form="BATCH")
    for line in ("resume", "status", "export -o again.csv", "forget out.csv"):
        tour(f"classify {line}")
    tour("classify validate desk.toml gold.csv", *QUICK_FLAGS)


def _typed(printed, conversions):
    """What was printed, with the value that it was made from laid over it."""
    for (value,), _ in reversed([each for each in conversions if len(each.args) == 1]):
        plain = json.loads(json.dumps(msgspec.to_builtins(value, enc_hook=str)))
        if isinstance(plain, dict) and plain and plain.items() <= printed.items():
            return [{name: printed[name] for name in printed if name not in plain}, value]
    return [printed]


def _of_value(value, path=""):
    if isinstance(value, msgspec.Struct) or is_dataclass(value):
        yield from _of_type(kinds.type_info(type(value)), path)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield f"{path}.{name}"
            yield from _of_value(item, f"{path}.{name}")
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _of_value(item, path)


def _of_type(kind, path):
    match kind:
        case kinds.StructType(fields=fields) | kinds.DataclassType(fields=fields):
            for field in fields:
                yield f"{path}.{field.encode_name}"
                yield from _of_type(field.type, f"{path}.{field.encode_name}")
        case kinds.UnionType(types=choices):
            for choice in choices:
                yield from _of_type(choice, path)
        case kinds.CollectionType(item_type=item):
            yield from _of_type(item, path)
        case kinds.DictType(value_type=item):
            yield from _of_type(item, f"{path}.*")
        case kinds.EnumType(cls=members):
            yield from (f"{path} = {member.value}" for member in members)
