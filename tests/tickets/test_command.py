import json

from tests.support.running import garrison
from tests.tickets.support import put


def ticket(repo, *arguments, code=0):
    result = garrison("ticket", *arguments, "-d", repo)
    assert result.returncode == code, result.stderr
    return json.loads(result.stdout) if "--json" in arguments else result.stdout + result.stderr


def test_a_ticket_goes_from_its_number_to_closed(repo):
    assert ticket(repo, "next", "--json") == {"number": 1, "path": None}
    assert ticket(repo, "next", "--reserve", "Fix it", "--json") == {
        "number": 1,
        "path": f"{repo}/issues/001-fix-it.md",
    }
    assert ticket(repo, "next", "--reserve") == f"002\t{repo}/issues/002-reserved.md\n"
    assert ticket(repo, "open", "1") == "Ticket 001 is Open.\n"
    assert [row["number"] for row in ticket(repo, "list", "--ready", "--json")["tickets"]] == [1]
    assert ticket(repo, "start", "001", "--by", "me", "--json")["claim"]["by"] == "me"
    assert ticket(repo, "start", "#1", "--json", code=1)["refused"] == "claimed"
    assert ticket(repo, "block", "1", "no table") == "Ticket 001 is Blocked (no table).\n"
    assert ticket(repo, "close", "1", "--json")["status"] == "Closed"
    assert ticket(repo, "show", "1", "--json")["text"].startswith("# 001 — Fix it\n\n**Status**: Closed\n")


def test_a_live_ticket_closes_after_a_live_gate_run(repo, home):
    put(repo, "001-t.md", "Open", "**Verification**: live")
    assert "gate run --live" in ticket(repo, "close", "1", code=1)
    garrison("gate", "run", "--live", "--log", home / "log", "--", "sh", "-c", "echo up > ../log", cwd=repo, check=True)
    assert "verified live" in ticket(repo, "close", "1")


def test_the_list_names_a_cycle_and_no_title_steers_the_terminal(repo):
    put(repo, "001-a.md", "Open", "**Depends**: 2", "**Priority**: P1")
    put(repo, "002-b.md").write_text("# 002: Red\x1b[31m\n**Status**: Draft\n**Depends**: 1\n")
    assert ticket(repo, "list").splitlines() == [
        "001  Open         P1  A ticket  (waits for 002)",
        "002  Draft            Red\\x1b[31m  (waits for 001)",
        "",
        "Dependency cycle: 001 -> 002 -> 001.",
    ]
    assert "# 002: Red\\x1b[31m\n" in ticket(repo, "show", "2")


def test_bad_input_is_one_message(repo):
    assert "not a ticket number" in ticket(repo, "show", "../1", code=2)
    assert "is not a folder" in ticket(repo / "missing", "list", code=2)


def test_a_title_may_follow_other_options_but_needs_reserve(repo):
    assert ticket(repo, "next", "--reserve", "--json", "Fix it")["path"] == f"{repo}/issues/001-fix-it.md"
    assert "together with --reserve" in ticket(repo, "next", "Fix it", code=2)
    assert "in quotes" in ticket(repo, "next", "--reserve", "Fix", "it", code=2)
    assert ticket(repo, "next") == "002\n"


def test_the_list_keeps_its_columns_past_999(repo):
    put(repo, "999-a.md")
    put(repo, "1000-b.md")
    assert [line.index("Open") for line in ticket(repo, "list").splitlines()] == [6, 6]
