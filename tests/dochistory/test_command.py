import json
import os
import re

import pytest
from rich.cells import cell_len

from garrison.diet.history.engine import read_history
from garrison.terminal.dochistory import render
from tests.dochistory.support import Story, repository, run
from tests.support.running import garrison

REPORT = """\
3 documents (1 removed), 3 commits, 6 blobs, 0 cache hits, N ms
Tokens are an estimate: bytes / 4.

Tokens         History  Start   Peak  Present
Total          ▂█▅        200  1,600    1,000
AGENTS.md      ▂█▅        100  1,200      600
docs/guide.md  ▆█         300    400      400
docs/old.md    █▁         100    100  removed

By folder, at the end of each month with a change
2025-01    200  ███░░░
2025-02  1,600  ████████████████████████████████████░░░░░░░░░░░░
2025-04  1,000  ██████████████████░░░░░░░░░░░░
██ root  ░░ docs

Heaviest, with share of the total
600  60%  AGENTS.md
400  40%  docs/guide.md

Fastest growing, in the 90 days up to the last change
+500  +500%  AGENTS.md
+100   +33%  docs/guide.md
"""


def dochistory(*arguments, **variables):
    return garrison("dochistory", *arguments, env=os.environ | variables)


def test_the_report(grown):
    done = dochistory("-d", grown, COLUMNS="64")
    assert (done.returncode, done.stderr, re.sub(r"[\d,]+ ms", "N ms", done.stdout)) == (0, "", REPORT)


def test_json(home):
    folder = repository(home / "r", {"docs/a.md": "# Title\n\nTwo words.\n"}, {"docs/a.md": None})
    first, second = run(folder, "rev-list", "--reverse", "HEAD").decode().split()
    names = "commit_sha", "commit_time", "path", "raw_bytes", "lines", "words", "est_tokens", "headings", "removed"
    snapshots = [
        dict(zip(names, (first, "2025-01-02T12:00:00Z", "docs/a.md", 20, 3, 4, 5, 1, False), strict=True)),
        dict(zip(names, (second, "2025-01-03T12:00:00Z", "docs/a.md", 0, 0, 0, 0, 0, True), strict=True)),
    ]
    report = json.loads(dochistory("-d", folder, "docs", "--json", "--html", "page.html").stdout)
    assert report["documents"] == [{"path": "docs/a.md", "snapshots": snapshots}]
    assert [[total[name] for name in names[3:8]] for total in report["totals"]] == [[20, 3, 4, 5, 1], [0] * 5]
    assert (home / "page.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-d", "."], "is not in a git repository. Run this in one"),
        (["-d", "nowhere"], "nowhere is not a folder"),
        (["-d", "grown", "--html", "AGENTS.md"], "ending in .html, but got AGENTS.md"),
        (["-d", "grown", "--html", "nowhere/a.html"], "which is no folder"),
    ],
)
def test_bad_input(grown, arguments, message):
    done = dochistory(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_repository_without_documents_says_what_was_looked_for(repo, home):
    done = dochistory("-d", repo, "--html", "page.html")
    assert done.returncode == 0
    assert done.stdout.startswith("No commit holds an instruction file")
    assert "No commit holds an instruction file" in (home / "page.html").read_text()


def test_odd_names_stay_text(odd):
    shown = render(read_history(odd))
    for name in ("[bold]:smile:", r"\x1b[2J\n\u202e", "日本語", r"\xfe", r"\xff"):
        assert f"docs/{name}/{name}.md" in shown
    assert all(line.isprintable() for line in shown.split("\n"))


def test_an_ascii_locale(odd):
    shown = dochistory("-d", odd, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").stdout
    assert shown.isascii()
    assert r"docs/\u65e5\u672c\u8a9e" in shown
    assert r"\u2588" not in shown
    assert max(map(len, shown.splitlines())) == 80


def test_colour_follows_the_terminal_and_no_color(grown, monkeypatch):
    history, blue = read_history(grown), "\x1b[34m"
    assert "\x1b" not in render(history)
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert blue in render(history)
    monkeypatch.setenv("NO_COLOR", "1")
    assert blue not in render(history)


@pytest.mark.parametrize("width", [30, 45, 60])
def test_a_narrow_terminal_loses_no_figure(grown, odd, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    shown = render(read_history(grown))
    assert "100  1,200      600" in shown
    assert max(map(cell_len, f"{shown}\n{render(read_history(odd))}".splitlines())) <= width


def test_long_lists_are_cut_unless_all_is_asked_for(home):
    story = Story(home / "r")
    for number in range(22):
        story.commit({f"docs/{number}.md": "word" * (number + 1)}, day=31 * number)
    short, whole = render(read_history(story.save())), dochistory("-d", story.folder, "--all").stdout
    assert "--all lists 2 more documents." in short
    assert "--all lists 10 earlier months." in short
    assert [(text in short, text in whole) for text in ("docs/0.md", "2025-01")] == [(False, True)] * 2


def test_unknown_sizes_are_question_marks(home):
    run(repository(home / "origin", {"AGENTS.md": "rule"}), "config", "uploadpack.allowFilter", "true")
    run(home, "clone", "--filter=blob:none", "--no-checkout", (home / "origin").as_uri(), "clone")
    lines = [line.split() for line in dochistory("-d", "clone", "--html", "page.html").stdout.splitlines()]
    assert ["AGENTS.md", "?", "?", "?", "?"] in lines
    assert ["2025-01", "?"] in lines
