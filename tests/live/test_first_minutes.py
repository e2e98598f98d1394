"""A new user's first ten minutes: in an empty home, from a fresh clone, a built wheel and a git URL.

The whole walk is taken once. The other ways to install are checked only where they could differ.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from threading import Event

import pytest

from garrison import __version__
from garrison.classify.local.fetching import REPOSITORY, REVISION
from garrison.rehearsal.model import Hold
from garrison.vendors.script import Read, Write
from tests.classify.desk import RUBRIC, UNSEEN, read_csv, write_items
from tests.live.stage import PATH, PATIENCE_S, PROGRAMS
from tests.live.test_sprint import EXAMPLE, FIXED, WITH_ONE_CACHE
from tests.support.casting import Cast, report
from tests.support.running import TOOLS, Server, git, new_repository, require

pytestmark = pytest.mark.live

ROOT = TOOLS.parent
STATIC = ROOT / "src/garrison/server/static"
INSTALLERS = TOOLS / "installers"
MODEL = TOOLS / "models" / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots" / REVISION
BRIEF = 'agent = "scout"\ntask = "Find the cache key."\nscope = ["preview.py"]\noutput_format = "One line."\n'
PIPX = pytest.mark.skipif(
    os.stat("/").st_uid not in (0, os.getuid()),
    reason="in an ordinary user's namespace, root's folders seem to be a stranger's, and pipx installs below none",
)


def run(*command, code=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=3 * PATIENCE_S, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stderr if code else done.stdout


@pytest.fixture
def origin(home, monkeypatch):
    """A repository of the code as it is now, committed or not, and a shell whose installers need no network."""
    origin = new_repository(home.parent / "origin")
    parts = ("src", "scripts", "pins", "pyproject.toml", "README.md", "LICENSE", ".gitignore")
    git(origin, "--work-tree", ROOT, "add", "--", *(f":/{part}" for part in parts))
    git(origin, "commit", "--message=Garrison")
    wheels, python = str(require(INSTALLERS / "wheels")), home.parent / "python/python3"
    # A bare Python: this one's environment has Garrison in it.
    python.parent.mkdir()
    python.symlink_to(Path(sys.executable).resolve())
    agents = require(PROGRAMS["claude"]).parent
    variables = {
        "PATH": os.pathsep.join(map(str, (home / ".local/bin", python.parent, INSTALLERS / "bin", agents, PATH))),
        "SHELL": "/bin/bash",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": wheels,
        "PIP_COMPILE": "0",
        "UV_NO_CONFIG": "1",
        "UV_OFFLINE": "1",
        "UV_FIND_LINKS": wheels,
        "UV_PYTHON": str(python),
        # Or pipx would hand its work to the uv beside it.
        "PIPX_DEFAULT_BACKEND": "pip",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    yield origin
    # Hundreds of megabytes, which pytest would keep for three runs.
    for installed in (".cache", ".local/share", "garrison/.tools"):
        shutil.rmtree(home / installed, ignore_errors=True)


@pytest.fixture
def clone(origin, home):
    git(home, "clone", origin, "garrison")
    return home / "garrison"


@pytest.fixture
def server(clone, home):
    """For the stage: that of a Garrison which uv installed from a wheel, and whose clone is gone."""
    run("uv", "build", "--out-dir", home / "dist", clone)
    shutil.rmtree(clone)
    run("uv", "tool", "install", *home.glob("dist/*.whl"))
    with Server(command=["garrison", "--no-open", "--port", "0"]) as server:
        yield server


def assert_serves_the_map(server):
    for file in (path for path in STATIC.rglob("*") if path.is_file()):
        with server.request(f"/{file.relative_to(STATIC)}") as response:
            assert (response.status, response.read() == file.read_bytes()) == (200, True), file
    assert server.state()["schema"] == 1


def test_the_readmes_commands_in_a_fresh_clone(clone):
    with Server(command=["scripts/run", "--no-open", "--port", "0"], cwd=clone) as server:
        assert_serves_the_map(server)
        assert server.state()["sessions"] == []
    with Server(command=["scripts/run", "up", "--demo"], cwd=clone) as server:
        assert server.state()["sessions"]
        assert "Setting up" not in server.stop()
    assert run("git", "status", "--porcelain", cwd=clone) == ""


@pytest.mark.parametrize(
    ("installer", "source"),
    [pytest.param("pipx", "git", marks=PIPX), pytest.param("pipx", "wheel", marks=PIPX), ("uv tool", "git")],
)
def test_the_other_ways_to_install(origin, clone, home, repo, installer, source):
    if source == "git":
        given = url = f"git+{origin.as_uri()}"
    else:
        run("uv", "build", "--wheel", "--out-dir", home / "dist", clone)
        (given,) = home.glob("dist/*.whl")
        url = given.as_uri()
    run(*installer.split(), "install", given)
    with Server(command=["garrison", "up", "--demo"]) as server:
        assert_serves_the_map(server)
    run("garrison", "install", "claude", "--yes", "--with", "handoff")
    # With no PATH to fall back on.
    assert __version__ in run(home / ".claude/garrison/run", "--version", env={"PATH": os.defpath})
    run("garrison", "doctor", "claude")
    shared = os.environ | {"GARRISON_LEDGER": "postgresql://127.0.0.1:1/team"}
    refusal = run("garrison", "artifact", "list", code=2, env=shared, cwd=repo)
    assert f"`{installer} install --force 'garrison[postgres] @ {url}'`" in refusal


def test_the_whole_walk_with_uv_from_a_wheel(stage, home, repo):
    environment = stage.environment("claude") | stage.environment("codex") | {"PATH": os.environ["PATH"]}
    garrison = partial(run, "garrison", env=environment, cwd=repo)
    shutil.copytree(EXAMPLE, repo, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    git(repo, "add", ".")
    git(repo, "commit", "--message=Add the shop")
    assert_serves_the_map(stage.server)

    settings = [home / ".claude/settings.json", home / ".codex/hooks.json"]
    before = [path.exists() and path.read_bytes() for path in settings]
    garrison("install", "claude", "codex", "--yes")
    stage.trust_codex_hooks()
    assert str(ROOT / "src") not in (home / ".claude/garrison/run").read_text()
    (claude,) = json.loads(garrison("doctor", "claude", "--live", "--json"))["vendors"]
    assert {check["outcome"] for check in claude["live"]} == {"passed"}

    collide(stage, repo / "cart.py")
    hand_off(garrison)
    sprint(garrison, stage)
    batch(home)

    garrison("uninstall", "--yes")
    assert [path.exists() and path.read_bytes() for path in settings] == before
    assert garrison("uninstall", "--yes").startswith("Nothing to remove.")


def collide(stage, cart):
    finish = Event()
    holder = stage.headless("claude", first := stage.prompt(Write(cart, "first\n"), Hold(finish)))
    stage.await_steps(first)
    name = stage.session(vendor="claude", edited_files=[str(cart)])["name"]
    assert name in stage.run("codex", Write(cart, "second\n"))
    assert cart.read_text() == "first\n"
    finish.set()
    assert holder.wait(PATIENCE_S) == 0
    cart.unlink()


def hand_off(garrison):
    assignment = json.loads(garrison("handoff", "brief", "-", "--json", input=BRIEF))["assignment"]
    said = garrison("handoff", "submit", assignment, "-", input='{"status": "complete", "summary": "No locale."}')
    garrison("handoff", "marker", assignment, input=said)
    assert json.loads(garrison("handoff", "accept", assignment, "--json"))["status"] == "COMPLETE"


def sprint(garrison, stage):
    def parts(part):
        source, test = part.worktree / "preview.py", part.worktree / "tests/test_one_cache.py"
        edits = [Read(source), Write(source, FIXED), Write(test, WITH_ONE_CACHE)] if part.name == "writer" else []
        return [*edits, report("The key has the locale.")]

    task = ["--task", "Key the cache by locale", "--accept", Cast(stage.model, parts).cue]
    garrison("sprint", "run", *task, "--test", "python3 -m unittest", "--agent", "claude", "--apply")
    assert (stage.project / "preview.py").read_text() == FIXED


def batch(home):
    """The extra is missing, so this begins with the command that Garrison names for it."""
    (home / "desk.toml").write_text(RUBRIC)
    command = "garrison", "classify", "run", "desk.toml", write_items(UNSEEN), "-o", "sorted.csv"
    environment = os.environ | {"GARRISON_MODEL_DIR": str(require(MODEL))}
    run("sh", "-c", re.search(r"Run `(uv .*)`", run(*command, code=2, env=environment))[1])
    run(*command, env=environment)
    assert {row["text"]: row["prediction"] for row in read_csv("sorted.csv")} == UNSEEN
