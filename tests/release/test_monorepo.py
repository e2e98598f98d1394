import subprocess
import zipfile

import pytest

from tests.release.projects import PACK, ask, checked, manifest
from tests.support.running import COMMAND


@pytest.fixture
def shop(new_shop):
    shop = new_shop(
        {
            "linklit/manifest.json": manifest("1.0.0"),
            "linklit/version.yaml": "version: 1.0.0\ntag_prefix: linklit-v\n",
            "lazypins/manifest.json": manifest("1.1.1"),
            "lazypins/garrison.toml": '[release]\ntag_prefix = "lazypins-v"\n',
        }
    )
    shop.git("tag", "linklit-v1.0.0")
    shop.git("tag", "lazypins-v1.1.1")
    shop.commit("Shorten links", {"linklit/popup.js": ""})
    shop.commit("Pin lazily", {"lazypins/popup.js": ""})
    return shop


def test_two_extensions_advance_apart(shop, toolchains):
    shop.commit("Pack", {"linklit/Makefile": PACK})
    shop.release("--push", at="linklit")
    shop.assert_pushed("linklit-v1.0.1", "linklit/manifest.json", "linklit/version.yaml")
    assert "Nothing has changed since linklit-v1.0.1" in shop.refusal(at="linklit", code=1)
    shop.release("--push", at="lazypins")
    shop.assert_pushed("lazypins-v1.1.2", "lazypins/manifest.json")
    assert "Nothing has changed since linklit-v1.0.1" in shop.refusal(at="linklit", code=1)

    assert ask(shop.remote, "tag").split() == ["lazypins-v1.1.2", "linklit-v1.0.1"]
    notes = f"- Pin lazily ({shop.git('rev-parse', '--short', 'HEAD~3')})\n"
    assert shop.read("lazypins/dist/RELEASE_NOTES.md") == notes
    message = ask(shop.remote, "tag", "--list", "--format=%(contents)", "lazypins-v1.1.2")
    assert f"{message}\n" == f"Release lazypins-v1.1.2\n\n{notes}"
    assert checked(shop.root / "linklit/dist") == ["pack-1.0.1.zip"]
    assert checked(shop.root / "lazypins/dist") == ["lazypins-1.1.2.zip"]


@pytest.mark.parametrize("hook", ["true", "exit 1"])
def test_work_on_the_other_one_is_left_as_it_is_staged_or_not(shop, hook):
    shop.write({"lazypins/popup.js": "staged", "lazypins/new.js": ""})
    shop.git("add", "lazypins/popup.js")
    shop.write({"lazypins/popup.js": "edited again"})
    status = shop.git("status", "--porcelain")
    shop.hook("pre-commit", hook)
    shop.release(at="linklit", code=int(hook != "true"))
    assert shop.git("status", "--porcelain") == status
    assert (shop.git("show", ":lazypins/popup.js"), shop.read("lazypins/popup.js")) == ("staged", "edited again")
    assert "lazypins/popup.js, lazypins/new.js" in shop.refusal(at="lazypins", code=1)


def test_the_flag_wins_then_garrison_toml_then_version_yaml(shop):
    assert shop.release("--dry-run", at="linklit")["tag"] == "linklit-v1.0.1"
    shop.commit("Set it", {"linklit/garrison.toml": '[release]\ntag_prefix = "ext/linklit/v"\n'})
    assert shop.release("--dry-run", at="linklit")["tag"] == "ext/linklit/v1.0.1"
    assert shop.release("--dry-run", "--tag-prefix", "", at="linklit")["tag"] == "1.0.1"


def test_the_roots_commands_are_shared_but_not_its_prefix(shop):
    root = '[release]\ntag_prefix = "all-v"\ntest = "test -f manifest.json"\nmessage = "chore: {tag} is {version}"\n'
    shop.commit("Share", {"garrison.toml": root, "third/manifest.json": manifest()})
    assert shop.release(at="linklit")["steps"][0] == {
        "step": "test",
        "description": "test -f manifest.json",
        "done": True,
    }
    assert shop.git("log", "-1", "--format=%s") == "chore: linklit-v1.0.1 is 1.0.1"
    assert "--tag-prefix third-v" in shop.refusal(at="third", code=2)


def test_a_folder_of_a_project_is_no_project_but_the_only_project_needs_no_prefix(new_shop):
    shop = new_shop({"web/manifest.json": manifest(), "notes/today.md": ""})
    assert "has no tag prefix" in shop.refusal(at="notes", code=2)
    assert shop.release(at="web")["tag"] == "v1.0.1"


def test_a_commit_to_the_other_one_during_the_build_does_no_harm(shop):
    build = "echo x > ../lazypins/popup.js; git commit -qm Meanwhile ../lazypins"
    shop.commit("Build", {"linklit/garrison.toml": f"[release]\nbuild = '{build}'\n"})
    shop.release("--push", at="linklit")
    shop.assert_pushed("linklit-v1.0.1", "linklit/manifest.json", "linklit/version.yaml")


def test_both_at_once_and_pushed_in_either_order(shop):
    commands = ([*COMMAND, "release", "-d", shop.root / name] for name in ("linklit", "lazypins"))
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in running] == [0, 0]
    later, earlier = (subject.split()[1] for subject in shop.git("log", "-2", "--format=%s").split("\n"))
    for tag in (later, earlier):
        shop.release("--continue", "--push", at=tag.partition("-")[0])
    shop.assert_pushed(later)
    assert ask(shop.remote, "rev-parse", f"{earlier}^{{}}") == shop.git("rev-parse", "HEAD^")


def test_a_folders_name_is_no_pattern_and_no_shell_word(new_shop):
    odd = "a* $(touch pwned) é"
    shop = new_shop({f"{odd}/manifest.json": manifest(), "a $(touch pwned) é/manifest.json": manifest()})
    shop.write({"a $(touch pwned) é/manifest.json": "dirty"})
    shop.release("--tag-prefix", "a-v", at=odd)
    assert shop.git("show", f"a-v1.0.1:{odd}/manifest.json") == manifest("1.0.1").rstrip()
    assert checked(shop.root / odd / "dist") == [f"{odd}-1.0.1.zip"]


def test_a_link_to_shared_code_is_packed_and_one_that_leaves_the_repository_is_refused(shop, home):
    def link(name, target):
        (shop.root / name).symlink_to(target)
        shop.git("add", name)
        shop.git("commit", "-m", "Link")

    shop.commit("Share", {"shared/util.js": "shared", "shared/.secret": ""})
    link("linklit/lib", "../shared")
    link("shared/loop", "../linklit")
    shop.release(at="linklit")
    with zipfile.ZipFile(shop.root / "linklit/dist/linklit-1.0.1.zip") as archive:
        assert archive.namelist() == ["lib/util.js", "manifest.json", "popup.js"]
        assert archive.read("lib/util.js") == b"shared"
    link("lazypins/settings", home / ".gitconfig")
    assert "lazypins/settings leads to nothing in the repository" in shop.refusal(at="lazypins", code=1)


def test_the_root_is_not_released_for_a_forgotten_folder(shop):
    assert "such as lazypins" in shop.refusal("--push", code=2)
    assert shop.release("--bump", "0.1.0")["tag"] == "v0.1.0"
