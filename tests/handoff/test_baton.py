import codecs
import json

import pytest

from garrison.base.errors import UserError
from garrison.handoff import receipts
from garrison.handoff.baton import resume_handoff, resumed_text, write_handoff
from garrison.handoff.records import Site
from tests.support.running import garrison, git
from tests.tickets.support import commit


@pytest.fixture
def file(repo):
    return repo / "HANDOFF.md"


def prose(file):
    return file.read_text().partition("## Recorded by Garrison")[0]


def clone(repo):
    git(repo.parent, "clone", "--no-local", repo, "clone")
    return repo.parent / "clone"


def test_a_handoff_holds_the_agents_words_and_our_facts(repo, file):
    (repo / "cart.py").write_text("total = 1\n")
    receipt = receipts.run(Site(repo), ["true"])
    written = write_handoff(repo, goal="Round once", decisions=["Half up"], next_steps=["Fix refunds", "Ship"])
    assert (written.changed, written.receipts, written.tree) == (("cart.py",), (receipt,), receipt.tree)
    assert file.read_text().partition("<!--")[0] == (
        "# Handoff\n\n## Goal\n\nRound once\n\n## Decisions\n\n- Half up\n\n"
        "## Next steps\n\n1. Fix refunds\n2. Ship\n\n## Recorded by Garrison\n\n"
        f"- Written: {written.at.isoformat()}\n- Commit: {written.commit[:12]}, on `main`\n- Tree: {written.tree}\n"
        f"- Uncommitted files:\n  - `cart.py`\n- Receipts for this tree:\n  - {receipt.id}: `true` passed.\n\n"
    )


def test_the_file_itself_is_no_change_and_hides_no_receipt(repo, file):
    receipt = receipts.run(Site(repo), ["true"])
    write_handoff(repo, goal="First")
    again = write_handoff(repo, goal="Second")
    assert (again.changed, again.receipts) == ((), (receipt,))
    file.write_text(file.read_text() + "A late thought.\n")
    commit(repo)
    resumed = resume_handoff(repo)
    assert (resumed.compared_with, resumed.changed, resumed.receipts) == ("snapshot", (), (receipt,))
    assert "<!--" not in resumed.text


def test_resuming_names_what_changed_and_drops_void_receipts(repo):
    for name in ("edited", "removed", "same"):
        (repo / name).write_text(name)
    receipts.run(Site(repo), ["true"])
    write_handoff(repo)
    (repo / "edited").write_text("EDITED")
    commit(repo)
    (repo / "removed").unlink()
    (repo / "new").touch()
    resumed = resume_handoff(repo)
    assert (resumed.changed, resumed.receipts) == (("edited", "new", "removed"), ())
    assert [line.split()[1] for line in resumed.commits] == ["Work"]


def test_a_failed_run_is_handed_on_as_failed(repo, file):
    receipts.run(Site(repo), ["false"])
    write_handoff(repo)
    assert "`false` failed with exit code 1" in file.read_text()


def test_a_rewrite_replaces_only_the_parts_that_it_is_given(repo, file):
    assert write_handoff(repo, goal="Old goal", decisions=["Stays"]).unstated == ("Next steps",)
    written = write_handoff(repo, goal="New goal", next_steps=["Go"])
    assert (written.kept, written.unstated) == ((), ())
    assert prose(file) == "# Handoff\n\n## Goal\n\nNew goal\n\n## Decisions\n\n- Stays\n\n## Next steps\n\n1. Go\n\n"
    assert file.read_text().count("- Tree:") == 1


def test_what_was_edited_by_hand_survives_every_rewrite(repo, file):
    write_handoff(repo, goal="Ours")
    edited = file.read_text().replace("Ours", "By hand").replace("- Tree:", "- Beware the cache\n- Tree:")
    file.write_text(edited + "\nAt the end.\n")
    assert write_handoff(repo).kept == ("Earlier: Recorded by Garrison",)
    assert write_handoff(repo, goal="Newer").kept == ("Earlier: Goal",)
    assert write_handoff(repo, goal="Newest").kept == ()
    assert "## Goal\n\nNewest\n\n## Earlier: Goal\n\nBy hand\n" in file.read_text()
    assert file.read_text().count("Beware the cache") == 1
    assert file.read_text().endswith("-->\n\nAt the end.\n")


@pytest.mark.parametrize(
    ("mark", "encoding"), [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
)
def test_a_file_written_by_hand_resumes_and_keeps_its_bytes(repo, file, mark, encoding):
    original = mark + "Café notes\r\n```\r\n## Goal\r\n```\r\nNo line end".encode(encoding)
    file.write_bytes(original)
    resumed = resume_handoff(repo)
    assert (resumed.text, resumed.changed) == ("Café notes\n```\n## Goal\n```\nNo line end", None)
    assert "what has changed is unknown" in resumed_text(resumed)
    for goal in ("First", "Second"):
        assert write_handoff(repo, goal=goal).kept == ()
    assert file.read_bytes().startswith(original + "\r\n\r\n## Goal\r\n\r\nSecond\r\n".encode(encoding))
    assert resume_handoff(repo).changed == ()


def test_an_editors_line_ends_are_not_an_edit(repo, file):
    write_handoff(repo, goal="Ours")
    file.write_bytes(file.read_text().replace("\n", " \r\n").encode("utf-8-sig"))
    assert resume_handoff(repo).compared_with == "snapshot"
    assert write_handoff(repo, goal="New").kept == ()


@pytest.mark.parametrize("opening", ["```", "~~~~", "<!--"])
def test_a_block_left_open_does_not_swallow_what_is_added(repo, file, opening):
    file.write_text(f"Notes\n{opening}\nlog\n")
    write_handoff(repo, goal="First")
    write_handoff(repo, goal="Second")
    assert file.read_text().startswith(f"Notes\n{opening}\nlog\n")
    assert (file.read_text().count("## Goal"), file.read_text().count("- Tree:")) == (1, 1)


@pytest.mark.parametrize("text", ["## Decisions", "```", "<!-- garrison {} -->", "one\n## two"])
def test_the_agents_text_cannot_break_the_layout(repo, file, text):
    write_handoff(repo, goal=text, decisions=[text])
    assert write_handoff(repo, goal="Plain", decisions=["Too"]).kept == ()
    assert " ".join(prose(file).split()) == "# Handoff ## Goal Plain ## Decisions - Too ## Next steps _Not stated._"


def test_another_clone_compares_with_the_commit_that_brought_the_file(repo):
    (repo / "before").touch()
    write_handoff(repo)
    commit(repo)
    other = clone(repo)
    (other / "after").touch()
    resumed = resume_handoff(other)
    assert (resumed.compared_with, resumed.changed, resumed.commits) == ("handoff_commit", ("after",), ())
    assert "This clone does not have the recorded tree" in resumed_text(resumed)


@pytest.mark.usefixtures("sqlite_only")
def test_a_copied_file_compares_with_its_commit_or_admits_that_it_cannot(repo, file, home):
    (repo / "never-pushed").touch()
    write_handoff(repo)
    git(home, "init", "unrelated")
    for other, expected in {clone(repo): ("base_commit", ("new",)), home / "unrelated": (None, None)}.items():
        (other / "HANDOFF.md").write_bytes(file.read_bytes())
        (other / "new").touch()
        resumed = resume_handoff(other)
        assert (resumed.compared_with, resumed.changed) == expected


def test_a_committed_file_that_was_rewritten_by_hand_is_not_dated_by_its_old_commit(repo, file):
    file.write_text("Old\n")
    commit(repo)
    assert resume_handoff(repo).compared_with == "handoff_commit"
    file.write_text("New\n")
    assert resume_handoff(repo).compared_with is None


def test_a_damaged_stamp_never_reaches_git(repo, file):
    written = write_handoff(repo, goal="Kept")
    file.write_text(file.read_text().replace(f'"commit":"{written.commit}"', '"commit":"--output=stolen"'))
    resumed = resume_handoff(repo)
    assert (resumed.written_tree, resumed.changed, "Kept" in resumed.text) == (None, None, True)


@pytest.mark.usefixtures("sqlite_only")
def test_a_branch_without_commits_will_do(home):
    git(home, "init")
    (home / "first").touch()
    written = write_handoff(home)
    assert (written.commit, written.changed, resume_handoff(home).commits) == (None, ("first",), ())


def test_a_link_is_followed_only_within_the_repository(repo, file, home):
    file.symlink_to("notes.md")
    (repo / "notes.md").touch()
    write_handoff(repo)
    assert (file.is_symlink(), resume_handoff(repo).changed) == (True, ())
    file.unlink()
    file.symlink_to(home / "private")
    (home / "private").write_text("mine")
    for action in (write_handoff, resume_handoff):
        with pytest.raises(UserError, match="leads out of"):
            action(repo)
    assert (home / "private").read_text() == "mine"


def test_limits_are_named_and_nothing_is_written_past_them(repo, file):
    with pytest.raises(UserError, match="limit is 20,000"):
        write_handoff(repo, goal="x" * 20_001)
    with pytest.raises(UserError, match="There is no"):
        resume_handoff(repo)
    file.write_bytes(b"x" * 2**20)
    with pytest.raises(UserError, match="1 MiB"):
        write_handoff(repo)
    assert file.stat().st_size == 2**20


def test_the_commands(repo):
    (repo / "src").mkdir()
    written = garrison("handoff", "write", "--goal", "Round once", "--next", "Test", "--next", "Ship", cwd=repo / "src")
    assert written.stdout.startswith(f"Wrote {repo}/HANDOFF.md, with 0 uncommitted files")
    (repo / "odd\x1b[2J").touch()
    printed = garrison("handoff", "resume", "-d", repo).stdout
    assert "1. Test\n2. Ship\n" in printed
    assert "- Changed files:\n  - `odd\\x1b[2J`\n" in printed
    assert json.loads(garrison("handoff", "resume", "-d", repo, "--json").stdout)["changed"] == ["odd\x1b[2J"]
