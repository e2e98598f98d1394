"""The user's checkout: what a sprint takes from it, and what it may do to it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from garrison.sprint import applying
from tests.sprint import acting
from tests.sprint.conftest import BUGGY, purposes
from tests.support.full_disk import no_room
from tests.support.running import git

EDITABLE = "__editable__.cart-1.pth"
WAITING = "fix(); emit(usage={'tool_calls': 1}); wait_for(desk / 'go'); report()"
NODE_TEST = "const assert = require('assert'); require('node:test')('{}', () => assert.equal(require('../greet')({}));"


def test_a_dirty_checkout_keeps_its_edits_index_and_stash(shop):
    shop.write({"notes.txt": "stashed\n"})
    git(shop.root, "stash")
    shop.write({"notes.txt": "staged\n"})
    git(shop.root, "add", "notes.txt")
    shop.write({"notes.txt": "unstaged\n", "new file.txt": "untracked\n", "run.log": "ignored\n"})

    def state():
        files = [(shop.root / name).read_bytes() for name in (".git/index", "notes.txt", "new file.txt", "run.log")]
        return files, shop.git("rev-parse", "HEAD", "stash"), shop.git("stash", "list")

    before = state()
    account = shop.run("--apply", writer="assert open('notes.txt').read() == 'unstaged\\n'; fix(); report()")

    assert state() == before
    assert (shop.root / "cart.py").read_text() == acting.FIXED
    assert (account["applied"], purposes(account)[-1]) == (True, "combination")
    assert shop.git("diff", "--name-only", "main", account["base"]).split("\n") == ["new file.txt", "notes.txt"]


def test_edits_made_meanwhile_are_merged_even_within_a_file(shop):
    padding = "\n" * 9
    shop.commit({"cart.py": f"{BUGGY}{padding}RATE = 1\n"})
    edit = "text = open('cart.py').read().replace('(prices)\\n', '(prices) - discount\\n')"
    process = shop.start("--apply", writer=f"{edit}; {WAITING}; write('cart.py', text)")
    shop.hanging()
    shop.write({"cart.py": f"{BUGGY}{padding}RATE = 2\n"})
    (shop.desk / "go").touch()
    shop.finish(process, 0)

    assert (shop.root / "cart.py").read_text() == f"{acting.FIXED}{padding}RATE = 2\n"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"cart.py": BUGGY.replace("(prices)\n", "(prices) + 0\n")}, "conflicts with your edits to cart.py"),
        ({"tests/test_mine.py": acting.TEST.format("mine", "assert total([5], 2) == 5")}, "The tests fail: test_mine"),
        ({"tests/test_discount.py": "mine", "tests/.gitignore": "test_discount.py"}, "overwrite your ignored"),
    ],
)
def test_a_patch_that_does_not_fit_the_checkout_stays_on_its_branch(shop, files, reason):
    process = shop.start("--apply", writer=WAITING)
    shop.hanging()
    shop.write(files)
    (shop.desk / "go").touch()
    account = shop.finish(process, 1)

    assert reason in account["reason"]
    assert shop.git("show", f"{account['branch']}:cart.py") == acting.FIXED.rstrip()
    assert {name: (shop.root / name).read_text() for name in ("cart.py", *files)} == {"cart.py": BUGGY} | files


def test_a_verified_sprint_can_be_applied_later_with_its_deletions_modes_and_binary_files(shop):
    writer = (
        "fix(); os.remove('notes.txt'); Path('ü b.bin').write_bytes(b'\\0\\xff'); os.chmod('cart.py', 0o755); report()"
    )
    shop.run(writer=writer)

    assert len(shop.json("resume", "--apply")["workers"]) == 2
    assert (shop.root / "ü b.bin").read_bytes() == b"\0\xff"
    assert ((shop.root / "notes.txt").exists(), os.access(shop.root / "cart.py", os.X_OK)) == (False, True)


@pytest.mark.parametrize("large", ["cart.py", "tests/test_discount.py"])
def test_a_disk_that_fills_during_the_apply_costs_no_edit_and_resume_completes_it(shop, monkeypatch, large):
    padding, filler, write = "\n" * 9, "#" * 50_000 + "\n", applying._write
    shop.commit({"cart.py": f"{BUGGY}{padding}RATE = 1\n"})
    edit = "text = open('cart.py').read().replace('(prices)\\n', '(prices) - discount\\n')"
    grow = f"write({large!r}, {filler!r} + open({large!r}).read())"
    shop.run(writer=f"{edit}; fix(); write('cart.py', text); {grow}; report()", waive_copy_proof="Quicker")
    shop.write({"cart.py": (mine := f"{BUGGY}{padding}RATE = 2\n")})

    def with_little_room(*arguments):
        with no_room(past_bytes=len(filler) // 2):
            write(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(applying, "_write", with_little_room)
        assert shop.json("resume", "--apply", code=1)["state"] == "blocked"

    assert (shop.root / "cart.py").read_text() == mine
    assert shop.json("resume")["applied"]
    assert (shop.root / "cart.py").read_text().removeprefix(filler) == f"{acting.FIXED}{padding}RATE = 2\n"
    assert (shop.root / large).read_text().startswith(filler)


def environment_in(shop):
    """The code moves to src/, so that only an install makes it importable."""
    git(shop.root, "rm", "cart.py")
    metadata = '[project]\nname = "cart"\nversion = "1"\n'
    shop.commit({"src/cart/__init__.py": BUGGY, "pyproject.toml": metadata})
    shop.commit({".gitignore": ".venv/\n*.egg-info/\nbuild/\n"})
    venv.create(shop.root / ".venv")
    return shop.root / ".venv/bin/python"


def packages_of(python):
    return next(python.parents[1].glob("lib/*/site-packages"))


def install_editable(shop, python):
    """With the real pip, which takes seconds. Other tests write what it is seen to write here."""
    tools = {**os.environ, "PYTHONPATH": sysconfig.get_path("purelib")}
    options = ("--no-index", "--no-build-isolation", "--no-deps", "--quiet", "--editable")
    subprocess.run([python, "-m", "pip", "install", *options, shop.root], check=True, env=tools)
    assert (packages_of(python) / EDITABLE).read_text().strip() == f"{shop.root}/src"


def test_an_editable_install_is_turned_to_the_copy(shop):
    install_editable(shop, python := environment_in(shop))
    writer = f"""
        write("src/cart/__init__.py", FIXED); add_test()
        subprocess.run([{str(python)!r}, "-m", "unittest"], check=True)
        report()
    """
    account = shop.run(writer=writer, test=".venv/bin/python -m unittest")

    assert [bool(run["exit_code"]) for run in account["runs"]] == [False, True, False, True]
    assert [each["path"] for each in account["tasks"][0]["changes"]] == [
        "src/cart/__init__.py",
        "tests/test_discount.py",
    ]
    assert (shop.root / "src/cart/__init__.py").read_text() == BUGGY


@pytest.mark.parametrize("place", ["inside", "outside"])
def test_a_module_that_the_patch_removes_is_not_found_in_the_checkout(shop, place):
    python = environment_in(shop)
    shop.commit({"src/rates.py": "", "src/cart/__init__.py": f"import rates\n{BUGGY}"})
    if place == "outside":
        venv.create(shop.desk / "env")
        python = shop.desk / "env/bin/python"
    (packages_of(python) / EDITABLE).write_text(f"{shop.root}/src\n")
    writer = "os.remove('src/rates.py'); write('src/cart/__init__.py', 'import rates\\n' + FIXED); add_test()"
    account = shop.run(writer=f"{writer}; report()", test=f"{python} -m unittest", repairs=0, code=1)

    assert (account["runs"][0]["exit_code"], "The tests fail" in account["reason"]) == (0, True)


def test_an_install_in_the_copy_leaves_the_users_activated_environment_alone(shop, monkeypatch):
    install_editable(shop, python := environment_in(shop))
    monkeypatch.setenv("PATH", f"{python.parent}:{os.environ['PATH']}")
    pip = "python -m pip install --no-index --no-build-isolation --no-deps --editable ."
    shop.run(
        writer="write('src/cart/__init__.py', FIXED); add_test(); report()",
        setup=f"PYTHONPATH={sysconfig.get_path('purelib')} {pip}",
        test="python -m unittest",
    )
    found = subprocess.check_output([python, "-c", "import cart; print(cart.__file__)"], text=True)

    assert found == f"{shop.root}/src/cart/__init__.py\n"


def test_tests_that_load_an_installed_copy_stop_it_before_any_worker(shop):
    python = environment_in(shop)
    shutil.copytree(shop.root / "src/cart", packages_of(python) / "cart")
    account = shop.run(test=f"{python} -m unittest", code=1)

    assert (account["state"], account["workers"], shop.worktrees()) == ("blocked", [], [])
    assert "tests another copy" in account["reason"]


@pytest.fixture
def web(shop):
    """A package of a monorepo, with a dependency that npm installs from a folder."""
    acting.write(shop.desk / "shout/package.json", '{"name": "shout", "version": "1.0.0"}')
    acting.write(shop.desk / "shout/index.js", "module.exports = (text) => text.toUpperCase();")
    package = f'{{"scripts": {{"test": "node --test"}}, "dependencies": {{"shout": "file:{shop.desk}/shout"}}}}'
    files = {
        "package.json": package,
        ".npmrc": "offline=true\ninstall-links=true\naudit=false\nupdate-notifier=false\n",
        ".gitignore": "node_modules/\n",
        "greet.js": "module.exports = (name) => require('shout')('hi');",
        "test/hi.js": NODE_TEST.format("plain", "), 'HI'"),
    }
    shop.commit({f"web/{name}": text for name, text in files.items()})
    test = NODE_TEST.format("named", "'al'), 'HI AL'")
    fixed = "module.exports = (name) => require('shout')(name ? `hi ${name}` : 'hi');"
    writer = f"write('greet.js', {fixed!r}); write('test/name.js', {test!r})"
    trial = "subprocess.check_call(['node', 'test/name.js'])"
    return {"directory": "web", "test": "npm test", "writer": f"{writer}; {trial}; report()"}


@pytest.mark.parametrize("way", ["repository", "plan", "installed"])
def test_a_node_project_gets_its_dependencies(shop, web, way):
    if way == "repository":
        shop.commit({"garrison.toml": '[worktree]\nsetup = "cd web && npm install"\n'})
    if way == "installed":
        subprocess.run(["npm", "install", "--no-package-lock"], cwd=shop.root / "web", check=True)
    else:
        # These differ only in their setup, and each start of Node is slow.
        web |= {"test": "node --test", "waive_copy_proof": "Shown for installed dependencies"}
    account = shop.run(**web, **({"setup": "npm install"} if way == "plan" else {}))

    assert [each["path"] for each in account["tasks"][0]["changes"]] == ["web/greet.js", "web/test/name.js"]
    assert account["runs"][-1]["failures"][0] == "named"


def test_a_node_project_without_its_dependencies_stops_before_any_worker(shop, web):
    account = shop.run(**web, code=1)

    assert (account["state"], account["workers"]) == ("blocked", [])
    assert "Give the plan a `setup` command" in account["reason"]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"setup": "echo No network; exit 3"}, "exit code 3.\nNo network"),
        ({"test": "no-such-runner"}, "cannot run in a new worktree"),
        ({"test": "echo x >> notes.txt"}, "changes notes.txt"),
    ],
)
def test_a_project_that_cannot_be_tested_costs_no_model_call(shop, keys, reason):
    account = shop.run(**keys, code=1)

    assert (account["workers"], shop.worktrees()) == ([], [])
    assert reason in account["reason"]


def test_included_files_reach_the_worktrees_and_no_commit(shop):
    shop.commit({".worktreeinclude": "local.log\n"})
    shop.write({"local.log": "settings"})
    account = shop.run(test=f"test -f local.log && {sys.executable} -m unittest")

    assert "local.log" not in shop.git("ls-tree", "--name-only", account["branch"])
    assert any("local.log" in line for line in account["shared"])
