import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.base.markdown import Document
from garrison.tickets import Status, Ticket, block_ticket, read_ticket, start_ticket
from garrison.tickets.wording import parse, with_status

SAMPLE = """\
# 007 — Round the café's total

**Status**: Open — seen twice
**Priority**: P1 (High)
**Severity**: Major
**Depends**: 003, 005
**Verification**: live
---

## 1. Problem
```markdown
**Depends**: 999
## Non-goals
```

## 2. Acceptance criteria
- [x] Totals round once,
  at the end
- [ ] Refunds match

## Non-goals
No new currencies.
"""
SAVED = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "trailing-blanks": lambda text: text.replace("\n", "  \n").encode(),
    "no-last-line-end": lambda text: text.rstrip().encode(),
}


@pytest.fixture
def path(home):
    (home / "issues").mkdir()
    return home / "issues/007-from-the-name.md"


@pytest.fixture
def read(path):
    return lambda text: parse(7, path, Document(text.encode()))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_ticket_reads_the_same_however_it_was_saved(home, path, save):
    path.write_bytes(save(SAMPLE))
    ticket = read_ticket(home, 7)
    assert ticket.text.split() == SAMPLE.split()
    assert ticket == Ticket(
        number=7,
        path=str(path),
        title="Round the café's total",
        status=Status.OPEN,
        note="seen twice",
        priority="P1 (High)",
        depends=(3, 5),
        needs_live=True,
        acceptance=("Totals round once, at the end", "Refunds match"),
        non_goals=("No new currencies.",),
        archived=False,
        text=ticket.text,
        waiting_for=(3, 5),
    )


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_an_edit_keeps_every_other_byte_and_the_mode(home, path, save):
    path.write_bytes(save(SAMPLE))
    path.chmod(0o640)
    block_ticket(home, 7, "税 table")
    assert path.read_bytes() == save(SAMPLE.replace("Open — seen twice", "Blocked — 税 table"))
    assert path.stat().st_mode & 0o777 == 0o640


def test_bytes_of_an_older_encoding_survive_an_edit(home, path):
    path.write_bytes(b"# 007 \x97 Caf\xe9\n**Status**: Open \x97 new\n\xff\n")
    assert start_ticket(home, 7).title == "? Caf?"
    assert path.read_bytes() == b"# 007 \x97 Caf\xe9\n**Status**: In Progress\n\xff\n"


@pytest.mark.parametrize(
    "line",
    [
        "**Status**: @",
        "**Status:** @",
        "**STATUS** : @",
        "- **Status:** @",
        "  * **status**:\t@  ",
        "    **Status**: @",
        "> __Status__: @",
        "Status: @",
        "**Status**:@",
        "**Status: @**",
        "- **Priority: P1** | **Status: @** (since May)",
        "**Status**: @ <!-- Draft, Open or Closed -->",
        "Status: @ | Priority: P1",
        "**Status**: @\\",
        "**Priority**: P1 | **Status:** @ · **Owner**: nobody",
    ],
)
def test_the_status_is_read_and_written_in_the_style_of_the_file(read, line):
    before, after = (f"# 007 — T\n\n{line.replace('@', status)}\n" for status in ("blocked", "Closed"))
    assert (read(before).status, read(before).note) == (Status.BLOCKED, None)
    assert with_status(Document(before.encode()), Status.CLOSED, None).encoded() == after.encode()


@pytest.mark.parametrize(
    ("value", "status", "note"),
    [
        ("DRAFT", Status.DRAFT, None),
        ("in-progress", Status.IN_PROGRESS, None),
        ("🚧 In progress (half done)", Status.IN_PROGRESS, "(half done)"),
        ("Open — partly fixed, then closed by mistake", Status.OPEN, "partly fixed, then closed by mistake"),
        ("**Blocked**: until 004 is done", Status.BLOCKED, "until 004 is done"),
        ("`Closed` ✅", Status.CLOSED, "✅"),
        (":white_check_mark: Resolved in 58d1fa3", Status.CLOSED, "in 58d1fa3"),
        ("~~Closed~~ Open", Status.OPEN, None),
        ("Not done", None, "Not done"),
        ("Opening soon", None, "Opening soon"),
        ("", None, None),
    ],
)
def test_the_first_word_is_the_status(read, value, status, note):
    ticket = read(f"# T\n**Status**: {value}\n")
    assert (ticket.status, ticket.note) == (status, note)


@pytest.mark.parametrize(
    "decoy",
    [
        "```\n**Status**: Closed\n```",
        "````md\n```\n**Status**: Closed\n```\n````",
        "- As in:\n  ~~~\n  **Status**: Closed\n  ~~~",
        "<!--\n**Status**: Closed\n-->",
        "Write `**Status**: Closed` when done.",
        "## Log\nStatus: Closed",
    ],
)
def test_a_field_that_is_only_quoted_is_neither_read_nor_changed(read, decoy):
    text = f"# T\n\n{decoy}\n\n**Status**: Open\n"
    assert read(text).status is Status.OPEN
    assert with_status(Document(text.encode()), Status.DRAFT, None).text() == text.replace("Open", "Draft").strip()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", b"**Status**: Open\n\n"),
        (b"# T", b"# T\n\n**Status**: Open\n"),
        (b"# T\r\n\r\nText", b"# T\r\n\r\n**Status**: Open\r\n\r\nText"),
        (b"# T\n**Status**:\n", b"# T\n**Status**: Open\n"),
    ],
)
def test_a_missing_status_is_added(before, after):
    assert with_status(Document(before), Status.OPEN, None).encoded() == after


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("# 007 - Hyphen", "Hyphen"),
        ("# 007: Colon", "Colon"),
        ("# Issue #7 Bare", "Bare"),
        ("# 007 — 404 pages", "404 pages"),
        ("# 404 pages", "404 pages"),
        ("# 007 — Округлить итог", "Округлить итог"),
        ("## 007 — Small", "Small"),
        ("## Problem", "from-the-name"),
        ("#\xa0007\xa0— No-break", "No-break"),
        ("No heading", "from-the-name"),
    ],
)
def test_the_title_is_the_heading_without_its_number(read, heading, title):
    assert read(heading).title == title


@pytest.mark.parametrize(
    ("field", "depends"),
    [
        ("**Depends**: none", ()),
        ("**Depends**: None (004 was dropped)", ()),
        ("**Depends**: —", ()),
        ("**Depends\xa0on**\xa0: 004", (4,)),
        ("**Depends on:** #4, 012 and 1002.", (4, 12, 1002)),
        ("**Depends**: [[004-move-to-http-2]], issues/archive/005-old.md", (4, 5)),
        ("**Depends**: [Issue 4](https://example.invalid/9/004-x.md)", (4,)),
        ("**Depends**: 004 (P1, since v1.2 of 2025-01-31, commit 58d1fa3)", (4,)),
        ("**Depends**: 004 (which needs 2 more days)", (4,)),
        ("**Depends**: (004, 005)", (4, 5)),
        ("**Depends**: 004-006", (4, 5, 6)),
        ("**Depends**:\n- 004\n- 005: the tax table\n\n- 006", (4, 5)),
        ("- **Depends**:\n- **Related**: 004", ()),
        ("**Depends**: 004\n**Blocked by**: 005", (4, 5)),
    ],
)
def test_dependencies_are_the_ticket_numbers_in_the_field(read, field, depends):
    assert read(f"# T\n{field}\n").depends == depends


@pytest.mark.parametrize(
    ("field", "needs_live"),
    [
        ("**Verification**: live", True),
        ("- **Verify:** unit tests, then LIVE", True),
        ("**Live**: yes", True),
        ("**Live**: ✅", True),
        ("**Needs live verification**: required", True),
        ("**Live-Verification**: not yet done", True),
        ("**Live**: no", False),
        ("**Live verification**: not required", False),
        ("**Verification**: delivery tests", False),
        ("**Related**: the live map", False),
    ],
)
def test_a_field_marks_the_need_for_live_verification(read, field, needs_live):
    assert read(f"# T\n{field}\n").needs_live is needs_live


PIECES = [
    "\n",
    "\r\n",
    "\r",
    " ",
    "```",
    "# ",
    "- ",
    "**Status**:",
    "**A**:",
    "Open",
    "<!--",
    "-->",
    "|",
    "\u2028",
    "é",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from(Status))
def test_whatever_a_file_holds_a_status_that_was_written_is_read_back(tmp_path, text, status):
    document = Document(text.encode())
    assert document.encoded() == text.encode()
    assert parse(7, tmp_path, with_status(document, status, None)).status is status


def test_a_template_comment_names_no_dependency(read):
    assert read("# 007 — T\n**Depends**: <!-- such as 003 -->\n").depends == ()
