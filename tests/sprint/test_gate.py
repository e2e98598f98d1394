"""What it takes for a patch to be committed."""

import json
import os
import sys

import pytest

from garrison.handoff.api import Handoffs
from tests.sprint import acting
from tests.sprint.conftest import BUGGY, names, purposes
from tests.support.running import git

BROKEN_BEFORE = {"tests/test_old.py": acting.TEST.format("old", "assert total([]) == 1")}


def test_a_proven_patch_is_committed_on_a_branch_and_nothing_else_is_left(shop):
    head = shop.git("rev-parse", "HEAD")
    account = shop.run(acceptance=["Five less two is three"])
    (task,), branch = account["tasks"], account["branch"]
    runs = {run["purpose"]: run for run in account["runs"]}

    assert (account["state"], account["applied"], names(account)) == ("verified", False, ["writer", "reviewer"])
    assert [(run["purpose"], bool(run["exit_code"])) for run in account["runs"]] == [
        *(("baseline", False), ("probe", True), ("gate", False), ("old_code", True))
    ]
    assert shop.git("rev-parse", f"{branch}^{{tree}}", f"{branch}^").split() == [runs["gate"]["tree"], head]
    assert shop.git("diff", "--name-only", head, branch).split() == [each["path"] for each in task["changes"]]
    assert shop.git("diff", "--name-only", head, runs["old_code"]["tree"]) == "tests/test_discount.py"
    assert (shop.git("rev-parse", "HEAD"), shop.git("status", "--porcelain")) == (head, "")
    assert shop.git("branch", "--format=%(refname:short)").split() == ["main", branch]
    assert (shop.worktrees(), shop.processes(), Handoffs(shop.root).wave_status()) == ([], [], [])
    git(shop.root, "switch", branch)
    assert Handoffs(shop.root).check_gate().passed


@pytest.mark.parametrize(
    ("writer", "objection"),
    [
        ("report(summary='Fixed, and all tests pass.')", "has changed no file"),
        ("fix()", "ended without a report"),
        ("fix(); print('ROLE_DONE')", "ended without a report"),
        ("fix(); emit(status='great', summary='x')", "does not fit its schema"),
        ("fix(); report(); sys.exit('out of memory')", "exited with code 1. out of memory"),
        ("fix(); report('partial', 'Half of it.')", "reports partial: Half of it."),
        ("add_test(); report(summary='All tests pass.')", "The tests fail: test_discount"),
        ("write('cart.py', FIXED); report()", "changes no test file"),
        ("fix(); add_test(check='assert total([5]) == 5'); report()", "pass on the old code too"),
        ('fix(); add_test(\'x\', \'open("notes.txt", "a").write("x")\'); report()', "The tests change notes.txt"),
        ("fix(); write('rate.log', ''); add_test('x', 'open(\"rate.log\")'); report()", "The tests fail: test_x"),
    ],
)
def test_a_writers_word_is_not_enough(shop, writer, objection):
    account = shop.run(writer=writer, repairs=0, code=1)

    assert (account["state"], account["branch"], names(account)) == ("failed", None, ["writer"])
    assert objection in account["reason"]
    assert (shop.root / "cart.py").read_text() == BUGGY


def test_a_repair_is_a_fresh_worker_that_gets_the_edits_and_the_evidence(shop):
    writer = """
        if again:
            assert Path("tests/test_discount.py").exists() and "AssertionError" in brief and "first try" not in brief
            write("cart.py", FIXED)
        else:
            add_test()
        report(summary="My first try.")
    """
    account = shop.run(writer=writer)

    assert [(each["name"], each["round"]) for each in account["workers"]] == [
        *(("writer", 1), ("writer", 2), ("reviewer", 2))
    ]
    assert len(account["tasks"][0]["objections"]) == 1


def test_repairs_are_bounded_and_resume_can_grant_one_more(shop):
    writer = "(fix if (desk / 'learnt').exists() else add_test)(); report()"
    failed = shop.run(writer=writer, code=1)
    assert names(failed) == ["writer", "writer"]
    assert "--repairs 2" in failed["next_step"]
    assert names(shop.json("resume", code=1)) == ["writer", "writer"]

    (shop.desk / "learnt").touch()
    assert names(shop.json("resume", "--repairs", 2)) == ["writer", "writer", "writer", "reviewer"]
    assert shop.worktrees() == []


def test_a_waiver_lets_a_refactoring_through_and_the_report_says_so(shop):
    writer = "write('cart.py', Path('cart.py').read_text() + '# Tidy.\\n'); report()"
    account = shop.run(writer=writer, waive_new_tests="A refactoring")

    assert "old_code" not in purposes(account)
    assert "old code. The plan waives it: A refactoring" in shop.cli("report").stdout


def test_the_reviewer_gets_the_patch_and_the_requirement_but_not_the_story(shop):
    account = shop.run(
        writer="fix(); report(summary='Trust me.', chain_notes=['A clever trick'])",
        reviewer="report(summary=json.dumps([w for w in (desk / 'words').read_text().split('|') if w in brief]))",
        acceptance=["Five less two"],
        non_goals=["Taxes"],
        researcher="report(summary='Found it.', findings=cite())",
        setup=f"echo 'Five less two|Taxes|- discount|test_discount|Trust me|clever|Found it|' > {shop.desk}/words",
    )

    assert json.loads(shop.summary(account["workers"][-1]))[:-1] == [
        "Five less two",
        "Taxes",
        "- discount",
        "test_discount",
    ]


def test_a_reviewers_objection_goes_to_the_repair(shop):
    account = shop.run(
        writer="fix(); again and 'Say why' in brief and write('cart.py', '# Why.\\n' + FIXED); report()",
        reviewer="report() if '# Why.' in brief else report('failed', 'Say why.', findings=cite())",
    )

    assert account["tasks"][0]["objections"] == ["The reviewer objects: Say why."]
    assert shop.git("show", f"{account['branch']}:cart.py").startswith("# Why.")


@pytest.mark.parametrize("reviewer", ["print('Looks good!')", "write('cart.py', ''); report()"])
def test_a_void_review_approves_nothing(shop, reviewer):
    account = shop.run(reviewer=reviewer, confinement="none", code=1)

    assert (account["branch"], names(account)) == (None, ["writer", "reviewer", "reviewer"])
    assert "reviews were void" in account["reason"]


def test_of_several_candidates_the_smallest_that_holds_is_chosen_and_tested_again(shop):
    writer = """
        (desk / name).write_text(os.getcwd())
        [wait_for(desk / f"writer-{n}") for n in (1, 2, 3)]
        add_test()
        name == "writer-1" and write("cart.py", FIXED + "# Padding.\\n" * 9)
        name == "writer-3" and write("cart.py", FIXED)
        report()
    """
    account = shop.run(writer=writer, candidates=3)

    assert len({(shop.desk / f"writer-{n}").read_text() for n in (1, 2, 3)}) == 3
    assert purposes(account)[2:] == ["candidate", "candidate", "gate", "old_code"]
    assert account["runs"][3]["tree"] == account["runs"][4]["tree"] == account["tasks"][0]["tree"]
    assert names(account)[-1] == "reviewer-3"
    assert shop.worktrees() == []


def test_failures_from_before_are_known_and_must_go_unless_the_plan_tolerates_them(shop):
    shop.commit(BROKEN_BEFORE)
    strict = shop.run(writer="fix(); report(summary=str('test_old' in brief))", repairs=0, code=1)
    tolerant = shop.run(tolerate_known_failures=True)

    assert "test_old" in strict["runs"][0]["failures"][0]
    assert shop.summary(strict["workers"][0]) == "True"
    assert any("tolerates: test_old" in line for line in tolerant["not_checked"])


@pytest.mark.parametrize(
    ("writer", "objection"),
    [
        ("fix(); add_test(check='assert True')", "pass on the old code too"),
        ("fix(); add_test('more', 'assert False')", "The tests fail"),
        ("os.remove('tests/test_old.py')", "pass on the old code too"),
    ],
)
def test_a_known_failure_does_not_stand_in_for_a_new_test(shop, writer, objection):
    shop.commit(BROKEN_BEFORE)
    account = shop.run(writer=f"{writer}; report()", tolerate_known_failures=True, repairs=0, code=1)

    assert objection in account["reason"]


def test_a_test_that_was_red_already_is_proof_enough(shop):
    shop.commit({"tests/test_discount.py": acting.TEST.format("discount", "assert total([5], 2) == 3")})

    assert shop.run(writer="write('cart.py', FIXED); report()")["tasks"][0]["changes"] == [
        {"status": "M", "path": "cart.py"}
    ]


def test_a_writer_that_commits_and_leaves_caches_still_gives_a_clean_patch(shop):
    writer = f"""
        fix()
        subprocess.run("git add . && git -c user.name=w -c user.email=w@example.invalid commit -qm own", shell=True)
        subprocess.run([{sys.executable!r}, "-m", "compileall", "-q", "."])
        report()
    """
    account = shop.run(writer=writer)

    assert [each["path"] for each in account["tasks"][0]["changes"]] == ["cart.py", "tests/test_discount.py"]
    assert shop.git("log", "--format=%s", f"main..{account['branch']}") == "Subtract the discount"


@pytest.mark.parametrize(
    ("writer", "code"),
    [
        ("write('tax.py', ''); add_test('tax', 'import built.tax')", 0),
        ("fix(); os.rename('rates.py', 'prices.py')", 1),
    ],
)
def test_what_was_built_from_one_tree_is_gone_for_the_next(shop, writer, code):
    test = acting.TEST.format("rates", "import built.rates")
    shop.commit({".gitignore": "built/\n", "rates.py": "", "tests/test_rates.py": test})
    build = f"mkdir -p built && cp *.py built && {sys.executable} -m unittest"

    assert shop.run(writer=f"{writer}; report()", test=build, repairs=0, code=code)["verified"] == (code == 0)


def test_a_failure_that_keeps_the_other_tests_from_running_cannot_be_tolerated(shop):
    shop.commit({"tests/test_old.py": "import missing_dependency\n"})
    pytest_command = f"{sys.executable} -m pytest -q -p no:cacheprovider"
    blocked = shop.run(test=pytest_command, tolerate_known_failures=True, code=1)

    assert (blocked["workers"], "--continue-on-collection-errors" in blocked["reason"]) == ([], True)
    assert shop.run(test=f"{pytest_command} --continue-on-collection-errors", tolerate_known_failures=True)["verified"]


def test_a_baseline_that_failed_by_chance_proves_nothing(shop):
    once = f"(test -e {shop.desk}/warm || ! touch {shop.desk}/warm) && {sys.executable} -m unittest"
    account = shop.run(writer="write('notes.txt', 'two'); report()", test=once, repairs=0, code=1)

    assert "changes no test file" in account["reason"]


def test_what_the_user_adds_to_a_kept_worktree_is_still_there_after_resume(shop):
    paused = shop.run(reviewer="report() if (desk / 'later').exists() else emit(limit='Spent')", code=1)
    acting.write(mine := f"{paused['worktrees']['writer']}/mine.txt", "mine")
    (shop.desk / "later").touch()

    assert shop.json("resume")["worktrees"] == paused["worktrees"]
    assert os.path.exists(mine)
