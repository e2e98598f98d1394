"""A failure leaves the files, the branch, the tags and the remote as they were."""

import errno
import os
import re
import shutil
from pathlib import Path

import pytest

from garrison.release import releasing
from tests.release.projects import LOGGED, ask, checked, manifest, package, script


@pytest.fixture
def shop(new_shop):
    return new_shop({"package.json": package(), "garrison.toml": LOGGED, "app.js": "", ".gitignore": "/dist\n"})


def configure(shop, **keys):
    shop.commit("Configure", {"garrison.toml": "[release]\n" + "".join(f"{k} = {v!r}\n" for k, v in keys.items())})


def push_from_elsewhere(shop):
    """A command that puts someone else's commit on the remote."""
    return (
        f"git -C {shop.remote} update-ref refs/heads/main $(git -C {shop.remote} commit-tree -p main -m Theirs main:)"
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("echo x > app.js", "uncommitted changes: app.js"),
        ("echo x > new.js", "uncommitted changes: new.js"),
        ("git rm -q app.js", "uncommitted changes: app.js"),
        ("git tag v1.0.1", "The tag v1.0.1 exists already"),
        ("git tag v1.0.0", "Nothing has changed since v1.0.0"),
        ("git tag v1.0.0; git commit -q --allow-empty -m Nothing", "Nothing has changed since v1.0.0"),
        ("git tag v3.0.0", "the files have 1.0.0, and the last tag is v3.0.0"),
        ("git switch -q --detach", "HEAD is detached"),
        ("git rev-parse HEAD > .git/MERGE_HEAD", "A merge is under way"),
        ("git config user.name ''", "does not know who you are"),
        ("git remote remove origin", "no remote"),
        ("git remote set-url origin ../gone.git", "origin cannot be reached"),
        ("git push -q origin main:refs/tags/v1.0.1", "origin has a tag v1.0.1 already"),
        ("THEIRS", "Pull them first"),
    ],
)
def test_a_failed_check_runs_nothing(shop, home, spawn, command, message):
    assert spawn("sh", "-c", command.replace("THEIRS", push_from_elsewhere(shop)), cwd=shop.root).wait() == 0
    assert message in shop.refusal("--push", code=1)
    assert not (home / "log").exists()


def test_a_failing_test_comes_before_the_bump(shop, home):
    configure(shop, test="cp package.json ~/seen; exit 3", build="touch ~/built")
    assert "The test command ended with exit code 3" in shop.refusal(code=1)
    assert (home / "seen").read_text() == package()
    assert not (home / "built").exists()


def test_a_failing_build_is_taken_back_and_what_it_changed_is_kept(shop):
    shop.write({"dist/older.zip": "of the last release"})
    configure(shop, build="echo x > app.js; rm .gitignore; mkdir tmp; echo y > tmp/part; touch dist/half.zip; exit 1")
    message = shop.refusal("--push", code=1)
    kept = Path(re.search(r"is kept in (.*)\.$", message)[1])
    assert ((kept / "app.js").read_text(), (kept / "tmp/part").read_text()) == ("x\n", "y\n")
    assert not (shop.root / "tmp").exists()
    assert "No release" in shop.refusal("--continue", code=2)


def test_a_build_may_change_only_what_is_listed_as_generated(shop):
    build = "echo $GARRISON_RELEASE_TAG > app.js; mkdir -p man; touch man/app.1"
    configure(shop, build=build)
    assert "Changed during the test or the build: app.js" in shop.refusal(code=1)
    configure(shop, build=build, generated=["app.js", "man"])
    rejecting = script(shop.remote / "hooks/pre-receive", "exit 1")
    assert "was rejected" in shop.refusal("--push", code=1)
    rejecting.unlink()
    shop.release("--push")
    shop.assert_pushed("v1.0.1", "app.js", "man/app.1", "package.json")


def test_a_commit_to_the_project_during_the_build_stays_and_stops_the_release(shop):
    configure(shop, build="echo x > app.js; git commit -qm Meanwhile app.js")
    assert shop.release(code=1)["failure"]["step"] == "commit"
    assert (shop.git("log", "-1", "--format=%s"), shop.git("tag"), shop.git("status", "-s")) == ("Meanwhile", "", "")


def test_a_hook_that_refuses_the_commit(shop):
    shop.hook("commit-msg", "echo 'Say what it is for' >&2; exit 1")
    assert "Say what it is for" in shop.refusal(code=1)


def test_a_tag_that_cannot_be_signed_takes_the_commit_back(shop):
    shop.git("config", "tag.gpgSign", "true")
    assert "The tag failed" in shop.refusal(code=1)


@pytest.mark.parametrize("refused", ["refs/tags/v1.0.1", "refs/heads/main"])
def test_a_push_of_which_half_is_rejected_leaves_nothing_anywhere(shop, home, refused):
    script(shop.remote / "hooks/update", f'test "$1" != {refused}')
    assert "push to origin was rejected" in shop.refusal("--push", code=1)
    assert (home / "log").read_text().split() == ["test", "build"]


def test_a_remote_that_moved_during_the_build(shop):
    configure(shop, build=push_from_elsewhere(shop))
    head = shop.git("rev-parse", "HEAD")
    assert shop.release("--push", code=1)["failure"]["step"] == "push"
    assert (shop.git("rev-parse", "HEAD"), shop.git("tag"), ask(shop.remote, "tag")) == (head, "", "")
    assert shop.read("package.json") == package()


def test_a_remote_that_went_away_keeps_the_release_for_later(shop, home):
    shop.git("remote", "set-url", "origin", home / "link")
    (home / "link").symlink_to(shop.remote)
    shop.hook("post-commit", "rm ~/link")
    assert "--continue" in shop.release("--push", code=1)["failure"]["message"]
    (home / "link").symlink_to(shop.remote)
    shop.release("--continue")
    shop.assert_pushed("v1.0.1", "package.json")


def test_a_rejected_push_does_not_take_back_a_release_that_was_made_earlier(shop):
    shop.release()
    script(shop.remote / "hooks/pre-receive", "exit 1")
    assert "stays a local release" in shop.refusal("--continue", "--push", code=1)
    shop.commit("Go on", {"app.js": "more"})
    assert shop.release()["tag"] == "v1.0.2"


def test_a_failed_publish_keeps_the_push_and_publishes_only_what_was_tagged(shop, home):
    build = "mkdir -p dist; cp package.json dist/app"
    configure(shop, build=build, publish="exit 1")
    result = shop.release("--push", code=1)
    assert (result["pushed"], result["published"], result["failure"]["step"]) == (True, False, "publish")
    shop.assert_pushed("v1.0.1", "package.json")

    configure(shop, build=build, publish='cat "$GARRISON_RELEASE_DIST/app" "$GARRISON_RELEASE_NOTES" > ~/published')
    shop.write({"app.js": "newer"})
    assert "Changed since v1.0.1: app.js" in shop.refusal("--continue", code=1)
    shop.write({"app.js": "", "dist/app": "overwritten"})
    assert shop.release("--continue")["published"]
    assert (home / "published").read_text() == package("1.0.1") + result["notes"]
    assert checked(shop.root / "dist") == ["app"]


def test_a_name_that_no_zip_can_hold(new_shop):
    shop = new_shop({"manifest.json": manifest(), os.fsdecode(b"caf\xe9.js"): ""})
    assert "is not UTF-8" in shop.refusal(code=1)


def test_a_checkout_that_appears_during_a_failing_build_stays_where_it_is(shop):
    configure(shop, build="git worktree add -q agent; exit 1")
    shop.release(code=1)
    assert shop.read("agent/package.json") == shop.read("package.json") == package()


def test_what_a_hook_prints_is_shown_line_by_line_and_is_the_reason(shop):
    shop.hook("pre-push", "echo 'cart: FAILED'; echo '1 test failed'; exit 1")
    done = shop.run("--push")
    assert "\ncart: FAILED\n1 test failed\n" in done.stderr
    assert "rejected: cart: FAILED 1 test failed." in done.stderr.splitlines()[-1]


def test_what_a_hook_adds_to_the_commit_is_not_left_staged_for_reverting(shop):
    shop.hook("pre-commit", "echo >> app.js; echo >> package.json; touch new.js; git add .")
    assert "A hook changed app.js, new.js, package.json" in shop.release("--push")["warnings"][0]
    shop.assert_pushed("v1.0.1", "app.js", "new.js", "package.json")


def test_a_locked_index_does_not_keep_the_bump_from_being_taken_back(shop):
    (shop.root / ".git/index.lock").touch()
    assert shop.refusal(code=1).endswith("was taken back.")


def test_what_the_test_built_is_no_artifact(shop):
    configure(shop, test="mkdir dist; touch dist/app-1.0.0", build="touch dist/app-1.0.1")
    shop.release()
    assert checked(shop.root / "dist") == ["app-1.0.1"]


def test_the_ways_on_from_a_local_release(shop):
    shop.release()
    assert f"`garrison release -d {shop.root} --continue --push` pushes" in shop.refusal("--push", code=1)
    assert "`garrison release --continue --push` pushes" in shop.refusal("--push", code=1, cwd=shop.root)
    shop.git("tag", "--force", "v1.0.1", "HEAD^")
    assert "moved or deleted. Release again." in shop.refusal("--continue", "--push", code=1)
    shop.git("reset", "--hard", "HEAD^")
    assert "no longer on main. Release again." in shop.refusal("--continue", "--push", code=1)


def test_a_failing_build_leaves_no_archive_of_the_new_version_even_an_ignored_one(shop):
    shop.commit("Ignore", {".gitignore": "*.zip\n"})
    configure(shop, build="touch app-1.0.1.zip; exit 1")
    assert "(app-1.0.1.zip) is kept in" in shop.refusal(code=1)


def test_a_deleted_manifest_is_named(shop):
    (shop.root / "package.json").unlink()
    assert "package.json is missing" in shop.refusal(code=2)


def test_a_full_disk_under_dist_is_named_and_the_release_is_taken_back(new_shop, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    build = "release.build = 'touch $GARRISON_RELEASE_STAGE/app.zip'"
    shop = new_shop({"package.json": package(), "garrison.toml": build})
    before = shop.state()
    monkeypatch.setattr(shutil, "copy", full)
    result = releasing.start(shop.root, bump=None, tag_prefix=None, push=False, dry_run=False, tell=print)
    assert re.search(r"cannot be copied: .*No space left.* was taken back", result.failure.message)
    assert shop.state() == before
