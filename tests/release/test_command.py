import hashlib

import pytest

from tests.release.projects import LOGGED, PACK, ask, checked, manifest, package
from tests.support.running import garrison, new_repository


def test_a_release_is_local_until_it_is_pushed(new_shop, home):
    shop = new_shop({"package.json": package(), "garrison.toml": LOGGED})
    shop.git("tag", "v1.0.0")
    shop.commit("Round the total", {"cart.js": ""})
    theirs, short = ask(shop.remote, "show-ref"), shop.git("rev-parse", "--short", "HEAD")
    result = shop.release("--bump", "patch")
    assert [step["step"] for step in result.pop("steps") if step["done"]] == ["test", "bump", "build", "commit", "tag"]
    assert '-  "version": "1.0.0"\n+  "version": "1.0.1"\n' in result.pop("diff")
    sha256 = hashlib.sha256(package("1.0.1").encode()).hexdigest()
    assert result == {
        "status": "released",
        "directory": str(shop.root),
        "previous": "1.0.0",
        "version": "1.0.1",
        "tag": "v1.0.1",
        "previous_tag": "v1.0.0",
        "commit": shop.git("rev-parse", "HEAD"),
        "files": [str(shop.root / "package.json")],
        "notes": f"- Round the total ({short})\n",
        "builder": "command",
        "artifacts": [{"path": str(shop.root / "dist/app-1.0.1.txt"), "sha256": sha256}],
        "checksums_file": str(shop.root / "dist/SHA256SUMS"),
        "notes_file": str(shop.root / "dist/RELEASE_NOTES.md"),
        "pushed": False,
        "published": False,
        "warnings": [],
        "failure": None,
    }
    assert ask(shop.remote, "show-ref") == theirs
    assert "(pushed and published)" in shop.run("--continue", "--push").stdout
    assert ask(shop.remote, "tag") == "v1.0.1"
    assert (home / "log").read_text().split() == ["test", "build", "publish"]


def test_a_dry_run_shows_the_diff_and_the_steps_and_touches_nothing(new_shop, home):
    shop = new_shop({"package.json": package(), "garrison.toml": LOGGED})
    before = {path: path.stat().st_mtime_ns for path in home.rglob("*")}
    done = shop.run("--dry-run", "--push", "--bump", "2.0.0")
    assert (done.returncode, done.stderr) == (0, "")
    assert {path: path.stat().st_mtime_ns for path in home.rglob("*")} == before
    _, diff, steps, _ = done.stdout.split("\n\n")
    assert diff.split("\n")[4:6] == ['-  "version": "1.0.0"', '+  "version": "2.0.0"']
    assert [line.split()[0] for line in steps.split("\n")] == [
        "test",
        "bump",
        "build",
        "commit",
        "tag",
        "push",
        "publish",
    ]

    shop.write({"new.js": ""})
    done = shop.run("--dry-run")
    assert (done.returncode, "1.0.1" in done.stdout, "new.js" in done.stderr) == (1, True, True)


def test_with_nothing_to_build_it_says_so_and_only_tags(new_shop):
    shop = new_shop({"notes.txt": ""})
    head = shop.git("rev-parse", "HEAD")
    done = shop.run("--bump", "minor", "--push")
    assert "only tagged" in done.stdout
    assert "first release" in done.stdout
    shop.assert_pushed("v0.1.0")
    assert (shop.git("rev-parse", "HEAD"), (shop.root / "dist").exists()) == (head, False)


def test_the_last_tag_is_the_highest_of_this_prefix_and_this_branch(new_shop):
    shop = new_shop({"notes.txt": ""})
    for tag in ("v1.9.0", "v1.10.0", "v1.10.0-rc.1", "v7", "vault-v8.0.0", "other-v9.0.0"):
        shop.git("tag", tag)
    shop.git("tag", "v5.0.0", shop.git("commit-tree", "-m", "Elsewhere", "HEAD:"))
    shop.commit("Work", {"notes.txt": "more"})
    assert shop.release()["tag"] == "v1.10.1"


def test_the_current_version_can_be_released_as_it_is(new_shop):
    shop = new_shop({"manifest.json": manifest("0.1.0", version_name="0.1 beta")})
    result = shop.release("--bump", "v0.1.0", "--push")
    shop.assert_pushed("v0.1.0")
    assert shop.git("log", "--format=%s") == "Start"
    assert "version_name" in result["warnings"][0]


def test_a_missing_toolchain_only_tags_but_a_named_build_tool_is_needed(new_shop):
    shop = new_shop({"Cargo.toml": '[package]\nname = "tool"\nversion = "1.0.0"\n'})
    assert "only tags (cargo is not installed)" in shop.run().stderr
    shop.commit("Publish", {"garrison.toml": '[release]\npublish = "true"\n'})
    assert "Publishing needs cargo" in shop.refusal("--push", code=1)
    shop.commit("Pack", {"Makefile": PACK})
    assert "The build needs make" in shop.refusal(code=1)


def test_checksums_cover_odd_names_and_the_builds_own_are_left_alone(new_shop):
    build = 'mkdir -p out; cd out; touch "a b" "c\\\\d"'
    shop = new_shop({"garrison.toml": f"[release]\ndist = 'out'\nbuild = '{build}'\n"})
    shop.release()
    assert len(checked(shop.root / "out")) == 2
    shop.commit("Sum", {"garrison.toml": f"[release]\ndist = 'out'\nbuild = '{build}; sha256sum a* > SHA256SUMS'\n"})
    shop.release()
    assert checked(shop.root / "out") == ["a b"]


def test_a_subject_stays_text_in_the_terminal_and_in_the_tag(new_shop):
    shop = new_shop({"notes.txt": ""})
    shop.commit("#7 \x1b[2J$(touch pwned) é", {"notes.txt": "more"})
    assert "- #7 \\x1b[2J$(touch pwned) é" in shop.run("--dry-run").stdout
    shop.release()
    assert "- #7 \\x1b[2J$(touch pwned) é" in shop.git("cat-file", "tag", "v0.0.1")


def test_a_linked_worktree_with_converted_line_ends_and_a_linked_file(new_shop, home):
    shop = new_shop({".gitattributes": "* text eol=crlf\n", "src/manifest.json": manifest()})
    (shop.root / "manifest.json").symlink_to("src/manifest.json")
    shop.git("add", ".")
    shop.git("commit", "-m", "Link")
    shop.git("worktree", "add", "-b", "stable", home / "stable")
    (home / "stable/src/manifest.json").chmod(0o640)
    shop.release("--push", at="../stable")
    assert (home / "stable/manifest.json").is_symlink()
    assert (home / "stable/src/manifest.json").stat().st_mode & 0o777 == 0o640
    assert (home / "stable/manifest.json").read_bytes() == manifest("1.0.1").replace("\n", "\r\n").encode()
    assert ask(shop.remote, "show", "stable:src/manifest.json") == manifest("1.0.1").rstrip()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--bump", "tiny"], "neither a part nor a version"),
        (["--bump", "0.9.0"], "lower than the current version"),
        (["--bump", "1.1.0-beta.1"], "digits and dots"),
        (["--tag-prefix", "two words"], "cannot name a tag"),
        (["--tag-prefix=-d"], "cannot name a tag"),
        (["--abort"], "No release"),
        (["--abort", "--continue"], "--abort goes with"),
    ],
)
def test_bad_usage(new_shop, arguments, message):
    assert message in new_shop({"manifest.json": manifest()}).refusal(*arguments, code=2)


def test_outside_a_repository_and_before_the_first_commit(home):
    assert "not in a git worktree" in garrison("release").stderr
    ask(home, "init", "empty")
    assert "has no commit yet" in garrison("release", "-d", "empty").stderr


def test_only_release_minds_the_release_table(home):
    repo = new_repository(home / "shop")
    (repo / "garrison.toml").write_text('[release]\ntag_prefx = "v"\n')
    assert garrison("status", cwd=repo).returncode == 0
    done = garrison("release", cwd=repo)
    assert (done.returncode, "Did you mean release.tag_prefix?" in done.stderr) == (2, True)


def test_an_extension_with_a_package_json_leaves_nothing_to_commit(new_shop):
    shop = new_shop({"manifest.json": manifest(), "package.json": package()})
    shop.release("--push")
    shop.assert_pushed("v1.0.1", "manifest.json", "package.json")
