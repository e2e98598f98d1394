"""The manual's examples work as they are printed, each page's in order, in a small project.

The example files of handoffs.md, sprint-plan.md and metrics.md are also run by the tests of those parts.
"""

import json
import re
import tomllib

import click
import pytest

from garrison.base.config import ReleaseSettings, with_release
from garrison.cli.main import garrison
from garrison.monitor.settings import user_settings
from tests.classify.conftest import model  # noqa: F401 - a fixture
from tests.cli.test_help import parsed
from tests.manual.pages import PAGES, ROOT, blocks, commands
from tests.support.calling import arguments_in, call
from tests.support.running import git
from tests.support.sshd import script

# These go on until they are stopped, take over the process, or need a host, a server, an agent or a paid service.
# Their arguments are checked here, and the tests of each part run such commands.
ONLY_PARSED = {"up", "top", "mcp", "service", "exec", "distill", "install", "sprint", "ledger", "--watch", "--live"}
ONLY_PARSED |= {"--host", "typesafe", "review", "--push", "5c1d09aa@build"}
# These name a session, process, server, log or batch that the project does not have, and must be told so.
MADE_UP = {"calolin", "4105", "github", "3fa85f64", "6067c594", "ID", "resume"}

DOCS = ROOT / "docs"
TEXTS = {"bug": "The app crashes on screen {}", "other": "Do you have an office in city {}?"}
LABELLED = "text,label\n" + "".join(f"{text.format(n)},{label}\n" for label, text in TEXTS.items() for n in range(6))


def pages_with(find):
    return pytest.mark.parametrize("page", [page for page in PAGES if find(page)], ids=lambda page: page.stem)


@pytest.fixture
def project(repo, monkeypatch):
    files = {
        "AGENTS.md": "# Rules\n\nBe brief.\n\n## Database migrations\n\n" + "Run each step in order. " * 60,
        "prompts/review.j2": "Review {{ patch }}.\n",
        "test_shop.py": "def test_sums():\n    assert 1 + 1 == 2\n",
        "VERSION": "1.0.0\n",
        "src/cache.py": "TTL = 300\n",
        "issues/006-split-the-cart.md": "# 006 — Split the cart\n\n**Status**: Open\n",
        "labelled.csv": LABELLED,
        "gold.csv": LABELLED.replace("screen", "page").replace("city", "town"),
        "tickets.csv": "text\nIt crashes on start\n",
        "review.jsonl": json.dumps({"agent": "user", "text": "Fix the login timeout."}),
        "cache.toml": blocks(DOCS / "handoffs.md", "toml")[0],
        "report.json": blocks(DOCS / "handoffs.md", "json")[0],
    }
    for name, text in files.items():
        (repo / name).parent.mkdir(exist_ok=True)
        (repo / name).write_text(text)
    script(repo / "scripts/smoke", "echo started")
    (repo.parent / "code").symlink_to(".")
    git(repo, "config", "user.name", "Test")
    git(repo, "config", "user.email", "test@example.invalid")
    git(repo, "add", ".")
    git(repo, "commit", "--message=Add a shop")
    monkeypatch.chdir(repo)
    return repo


# tests/cli runs the reference's examples.
@pages_with(lambda page: page.stem != "reference-commands" and commands(page))
def test_commands(page, project, home, monkeypatch):
    assignment = ""
    for line in commands(page):
        arguments = arguments_in(
            line.replace("ASSIGNMENT", assignment).replace("/tmp/", "~/").replace(" ~/", f" {home}/")
        )
        arguments = arguments if arguments and not arguments[0].startswith("-") else ["up", *arguments]
        if ONLY_PARSED.intersection(arguments):
            with monkeypatch.context() as patch:
                for kind in (click.File, click.Path):
                    patch.setattr(kind, "convert", lambda self, value, parameter, context: value)
                assert parsed(arguments)[0] in garrison.commands
            continue
        done = call(*arguments)
        is_refused = done.code == 2 and MADE_UP.intersection(arguments) and "--help" not in done.stderr
        assert is_refused or (done.code in (0, 1) and "bug in Garrison" not in done.stderr), f"{line}\n{done.stderr}"
        assignment = assignment or next(iter(re.findall(r"asg-\w+", done.stdout)), "")


@pages_with(lambda page: blocks(page, "python"))
def test_python(page, project, capsys):
    (project / "triage.toml").write_text(blocks(DOCS / "classify.md", "toml")[0])
    for code in blocks(page, "python"):
        exec(code, {})
        assert capsys.readouterr().out.strip()


@pages_with(lambda page: page.stem not in ("classify", "handoffs", "sprint-plan") and blocks(page, "toml"))
def test_settings(page, config):
    config.write_text("")
    defaults = user_settings(), ReleaseSettings()
    for text in blocks(page, "toml"):
        config.write_text(text)
        assert (user_settings(), with_release(ReleaseSettings(), config)) != defaults, tomllib.loads(text)
