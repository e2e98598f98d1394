"""Researchers: what they get, what they cannot do, and what keeps the writer from starting."""

import json
import os

import pytest

from garrison.handoff.api import Handoffs
from tests.sprint.conftest import BUGGY, names, purposes

TWO = [{"question": "Where is the discount lost?"}, {"question": "Why do the tests miss it?", "scope": ["tests"]}]
HEARD = "(desk / 'heard').write_text(brief); fix(); report()"


def test_two_researchers_work_at_once_and_the_writer_gets_only_their_digests(shop):
    researcher = """
        print("My private musings")
        emit(usage={"tool_calls": 1})
        wait_for(desk / "go")
        report(summary=f"{name} saw {Path('draft.py').read_text()}", findings=cite())
    """
    shop.write({"draft.py": "uncommitted = 1"})
    process = shop.start(researcher=researcher, research=TWO, writer=HEARD)
    shop.hanging(2)
    shop.write({"draft.py": "later = 2"})
    (shop.desk / "go").touch()
    account, heard = shop.finish(process, 0), (shop.desk / "heard").read_text()

    assert names(account) == ["researcher-1", "researcher-2", "writer", "reviewer"]
    assert all(f"researcher-{n} saw uncommitted = 1" in heard for n in (1, 2))
    assert "cart.py:2: return sum(prices)" in heard
    assert "musings" not in heard


def test_a_researchers_brief_has_its_one_question_and_the_output_of_its_checks(shop):
    facts = {"symptom": "Too much", "expected": "Less", "entry_points": ["total"], "constraints": ["No floats"]}
    words = ["Where is", "Too much", "Less", "Start at: total", "No floats", "42", "Why do"]
    account = shop.run(
        researcher=f"report(summary=json.dumps([w for w in {words} if w in brief.replace(name, '').split('Budget')[0]"
        " or f'\\n{w}\\n' in brief]))",
        research=[TWO[0] | facts | {"checks": ["touch made; echo $((6 * 7))"]}, TWO[1]],
    )

    assert json.loads(shop.summary(account["workers"][0])) == words[:-1]
    assert purposes(account).count("check") == 1
    assert "made" not in shop.git("ls-tree", "--name-only", account["branch"])


@pytest.mark.parametrize("level", ["bubblewrap", "namespaces", "landlock"])
def test_a_researcher_that_writes_is_stopped_by_the_kernel(shop, level):
    researcher = f"""
        def works(act):
            try:
                return act() or True
            except OSError:
                return False
        tries = dict(
            edit=lambda: write("cart.py", ""),
            add=lambda: write("new.py", ""),
            chmod_and_edit=lambda: (works(lambda: os.chmod("notes.txt", 0o644)), write("notes.txt", "")),
            delete=lambda: os.remove("cart.py"),
            checkout=lambda: write({str(shop.root / "cart.py")!r}, ""),
            peek=lambda: open({str(shop.root / "private.log")!r}).read(),
            hook=lambda: write({str(shop.root / ".git/hooks/pre-commit")!r}, ""),
            ledger=lambda: open(os.environ["GARRISON_SUPERVISED"], "ab"),
            scratch=lambda: write(os.environ["TMPDIR"] + "/note", ""),
            history=lambda: subprocess.check_output(["git", "log", "-1"]),
        )
        report(summary=" ".join(name for name, act in tries.items() if works(act)))
    """
    shop.write({"private.log": "mine"})
    account = shop.run(researcher=researcher, confinement=level)

    assert shop.summary(account["workers"][0]) == "scratch history"
    assert [each["confinement"] for each in account["workers"]] == [level, None, level]
    assert not os.path.exists(account["workers"][0]["scratch"])


def test_with_no_confinement_the_trees_still_show_a_researcher_that_writes(shop):
    account = shop.run(researcher="write('cart.py', FIXED); report()", confinement="none", code=1)

    assert (account["state"], names(account)) == ("blocked", ["researcher-1"])
    assert "changed the snapshot (cart.py)" in account["reason"]
    assert any("did not confine" in line for line in account["not_checked"])
    assert (shop.root / "cart.py").read_text() == BUGGY


def test_a_level_that_does_not_work_here_stops_it_before_any_worker(shop):
    account = shop.run(confinement="sandbox-exec", code=1)

    assert (account["state"], account["workers"]) == ("blocked", [])
    assert "sandbox-exec level does not work here" in account["reason"]


@pytest.mark.parametrize(
    ("researcher", "reason"),
    [
        ("pass", "ended without a report"),
        ("report(findings=cite('return apply(discount)'))", "UNVERIFIED"),
        ("report(findings=cite(path='billing.py'))", "billing.py does not exist"),
        ("report('partial')", "PARTIAL"),
        ("report(findings=cite(), claims={'Is it cached?': name})", "CONFLICT"),
    ],
)
def test_research_that_one_follow_up_does_not_mend_blocks_the_writer(shop, researcher, reason):
    account = shop.run(researcher=researcher, research=TWO, code=1)

    assert (account["state"], names(account)) == ("blocked", ["researcher-1", "researcher-2"] * 2)
    assert reason in account["reason"]
    assert shop.worktrees() == []


def test_a_conflict_is_settled_in_the_follow_up_with_both_sides_sources(shop):
    researcher = """
        own = {"researcher-1": ("no", cite()), "researcher-2": ("yes", cite("discount=0"))}[name]
        settled = again and "cart.py:1: discount=0" in brief and "return sum(prices)" in brief
        answer, findings = ("no", cite()) if settled else own
        report(claims={"Is the discount used?": answer}, findings=findings)
    """
    account = shop.run(researcher=researcher, research=TWO, writer=HEARD)

    assert (shop.desk / "heard").read_text().count("Is the discount used? = no") == 2
    assert Handoffs(shop.root).assignment(account["workers"][1]["assignment"]).state == "superseded"


def test_only_the_researcher_who_left_something_open_gets_a_follow_up(shop):
    researcher = "report(findings=cite(unresolved='Are there other callers?' if name == 'researcher-2' else 'none'))"
    account = shop.run(researcher=researcher, research=TWO, writer=HEARD)

    assert names(account) == ["researcher-1", "researcher-2", "researcher-2", "writer", "reviewer"]
    assert "Are there other callers?" in (shop.desk / "heard").read_text()


def test_resume_asks_again_only_the_researcher_who_failed(shop):
    researcher = "(name == 'researcher-1' or (desk / 'mended').exists()) and report(findings=cite())"
    shop.run(researcher=researcher, research=TWO, code=1)
    (shop.desk / "mended").touch()

    assert names(shop.json("resume")) == ["researcher-1", *["researcher-2"] * 3, "writer", "reviewer"]
