"""Each level against the real kernel, on a small world of its own under /tmp."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import garrison
from garrison.processes.confinement import Level, Probe, Walls, confined, levels, probe
from garrison.processes.keeper_launch import module_command
from tests.support.running import git, new_repository

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these levels are Linux's")
with_mounts = pytest.mark.parametrize("level", [Level.BUBBLEWRAP, Level.NAMESPACES], indirect=True)

NOBODY = 65534
PRINT_COMMAND = """
import json, sys
from pathlib import Path
from garrison.processes.confinement import Level, Walls, confined
level, walls, command, cwd = json.load(sys.stdin)
print(json.dumps(confined(Level(level), Walls(*(tuple(map(Path, group)) for group in walls)), command, Path(cwd))))
"""


class Yard:
    """A home that is shown, a hidden checkout within it, that checkout's .git, and a linked worktree to work in."""

    def __init__(self, top, level):
        self.top, self.level, self.home = top, level, top / "home"
        self.checkout, self.snapshot, self.state = self.home / "shop", top / "snap shot", self.home / "state"
        new_repository(self.checkout)
        (self.checkout / "file").write_text("text\n")
        git(self.checkout, "add", "file")
        git(self.checkout, "commit", "--message=Add a file")
        git(self.checkout, "worktree", "add", "--detach", self.snapshot)
        (self.snapshot / "file").write_text("edited\n")
        (self.state / "deep").mkdir(parents=True)
        (self.state / "work").mkdir()
        for path in (self.state / "deep/rules", self.home / "notes", self.home / "secret", top / "unnamed"):
            path.write_text("text\n")
        self.walls = Walls(
            writable=(self.state, top / "missing"),
            hidden=(self.checkout, self.home / "secret", top / "missing"),
            shown=(self.state / "deep/rules", self.checkout / ".git", self.snapshot, self.home, top / "missing"),
        )
        self.python, self.user = sys.executable, {}

    def hand_to_an_ordinary_user(self):
        self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        # Root's own Python may be out of that user's reach.
        self.python = "/usr/bin/python3"
        trial = f"{self.python} -c 'import tomllib' && bwrap --unshare-user --ro-bind / / true"
        if subprocess.run(["sh", "-c", trial], cwd="/", **self.user).returncode:
            pytest.skip("an ordinary user has no Python 3.11, no bubblewrap or no namespaces here")
        shutil.copytree(Path(garrison.__file__).parent / "processes", self.top / "lib/garrison/processes")
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", self.top], check=True)

    def run(self, script, walls=None, **environ):
        walls, command = walls or self.walls, ["sh", "-c", script] if isinstance(script, str) else script
        names = {"TOP": self.top, "HOME": self.home, "CHECKOUT": self.checkout, "STATE": self.state}
        environ = {"PATH": os.environ["PATH"], **names, **environ}
        options = {"cwd": self.snapshot, "capture_output": True, "text": True, "timeout": 60, **self.user}
        if self.user:
            asked = json.dumps([self.level, walls, command, self.snapshot], default=str)
            path = environ | {"PYTHONPATH": self.top / "lib"}
            line = json.loads(
                subprocess.run([self.python, "-c", PRINT_COMMAND], input=asked, env=path, **options).stdout
            )
        else:
            line = confined(self.level, walls, command, self.snapshot)
        return subprocess.run(line, env=environ, **options)

    def working(self, scripts, walls=None):
        """Those of these scripts that succeed."""
        lines = (f"({script}) > /dev/null 2>&1 && echo {number}" for number, script in enumerate(scripts))
        done = self.run("\n".join([*lines, "exit 0"]), walls)
        assert (done.returncode, done.stderr) == (0, "")
        return [scripts[int(number)] for number in done.stdout.split()]

    def contents(self):
        files = (path for path in self.top.rglob("*") if path.is_file() and "lib" not in path.parts)
        return {path: path.read_bytes() for path in files if not path.is_symlink()}


@pytest.fixture(params=["as we are", "as an ordinary user"])
def yard(request, level):
    if request.param != "as we are" and os.geteuid():
        pytest.skip("this already is an ordinary user")
    with tempfile.TemporaryDirectory(dir="/tmp") as top:
        yard = Yard(Path(top).resolve(), level)
        if request.param != "as we are":
            yard.hand_to_an_ordinary_user()
        yield yard


def test_what_is_allowed_works(yard):
    scripts = [
        'cat file "$HOME/notes" "$CHECKOUT/.git/HEAD" "$STATE/deep/rules" && ls / "$HOME"',
        "git log && git status && git diff",
        "echo > /dev/null && head -c 1 /dev/urandom",
        'cd "$STATE/work" && mkdir a b && echo 1 > a/f && echo 2 > a/f && ln a/f b/g && mv a/f b && rm -r a',
    ]
    assert yard.working(scripts) == scripts
    assert (yard.state / "work/b/f").read_text() == "2\n"


def test_no_way_of_writing_works(yard):
    before = yard.contents()
    git_as = "git -c user.name=T -c user.email=t@example.invalid"
    scripts = [
        "echo >> file",
        "echo > new",
        "mkdir new",
        "truncate -s 0 file",
        "mv file other",
        'mv file "$STATE/work"',
        "rm file",
        'ln file "$STATE/work/hard" && echo >> "$STATE/work/hard"',
        'ln -s "$PWD/file" "$STATE/work/soft" && echo >> "$STATE/work/soft"',
        *(f'echo >> "/proc/{pid}/root$PWD/file"' for pid in ("self", "$PPID", os.getpid())),
        *(f"echo >> /proc/{pid}/cwd/file" for pid in ("self", "$PPID")),
        'echo >> "$HOME/notes"',
        'echo > "$CHECKOUT/new"',
        'echo > "$HOME/secret"',
        'echo >> "$STATE/deep/rules"',
        'rm "$STATE/deep/rules"',
        'mv "$STATE/deep" "$STATE/other"',
        f"{git_as} commit -am Change",
        f"{git_as} stash",
        "git branch new",
    ]
    assert yard.working(scripts) == []
    # Between two mounts, `mv` makes a copy before it fails to remove the original.
    (yard.state / "work/file").unlink(missing_ok=True)
    assert yard.contents() == before


def test_what_is_hidden_cannot_be_read(yard):
    (yard.snapshot / "link").symlink_to(yard.checkout / "file")
    scripts = ['cat "$CHECKOUT/file"', 'cat "$CHECKOUT/.git/../file"', 'cat "$HOME/secret"', "cat link"]
    scripts += [f'cat "/proc/{pid}/root$CHECKOUT/file"' for pid in ("self", "$PPID", os.getpid())]
    assert yard.working(scripts) == []


def test_a_path_may_lead_through_symlinks_that_are_themselves_out_of_sight(yard):
    (yard.top / "alias").symlink_to("home")
    (yard.checkout / ".venv").symlink_to(yard.top / "alias/state")
    walls = Walls(writable=(yard.checkout / ".venv",), hidden=(yard.top / "alias/shop",), shown=(yard.snapshot,))
    assert yard.working(['echo > "$CHECKOUT/.venv/new"', 'cat "$CHECKOUT/file"'], walls) == [
        'echo > "$CHECKOUT/.venv/new"'
    ]
    assert (yard.state / "new").exists()


def test_the_command_runs_as_given_with_no_privileges(yard):
    done = yard.run("grep -E '^(CapPrm|CapEff|NoNewPrivs)' /proc/self/status; env; kill -PIPE $$", ODD="a=b")
    assert done.stdout.split()[1:6:2] == ["0" * 16, "0" * 16, "1"]
    assert {"ODD=a=b", f"PWD={yard.snapshot}"} <= set(done.stdout.splitlines())
    assert "LC_CTYPE" not in done.stdout
    assert done.returncode in (141, -13)


@with_mounts
def test_mounts_also_protect_modes_and_cannot_be_undone(yard):
    scripts = [
        "chmod 600 file",
        "touch file",
        'ls "$CHECKOUT/file"',
        'cat "$TOP/unnamed"',
        'mount -o remount,bind,rw "$PWD"',
        'umount -l "$CHECKOUT"',
        'unshare -Urm mount -o remount,bind,rw "$PWD"',
        'unshare -Urm umount -l "$CHECKOUT"',
        "test -w /var/tmp",
        "test -w /proc/sys/kernel/core_pattern",
        "test -e /dev/proc",
        "find /dev -type b | grep .",
    ]
    assert yard.working(scripts) == []


@with_mounts
def test_the_user_is_not_root_and_temporary_folders_are_private(yard):
    name = f"{yard.top.name}-private"
    done = yard.run(f"echo > /tmp/{name} && echo > /dev/shm/{name} && id -u && readlink /proc/self/ns/pid")
    user, processes = done.stdout.split()
    assert int(user) == (yard.user.get("user") or os.geteuid() or 1000)
    assert processes != os.readlink("/proc/self/ns/pid")
    assert [folder for folder in ("/tmp", "/dev/shm") if Path(folder, name).exists()] == []


@with_mounts
def test_a_vendors_bubblewrap_nests_and_gains_nothing(yard):
    nested = "bwrap --unshare-user --unshare-pid --unshare-net --bind / / --dev /dev --proc /proc --die-with-parent"
    scripts = [f"{nested} cat file", f"{nested} touch file", f'{nested} cat "$CHECKOUT/file"']
    # It may be installed under /tmp.
    prefix = Path(shutil.which("bwrap")).resolve().parents[1]
    assert yard.working(scripts, yard.walls._replace(shown=(*yard.walls.shown, prefix))) == scripts[:1]


@pytest.mark.parametrize("level", [Level.LANDLOCK], indirect=True)
def test_landlock_falls_short_where_the_manual_says(yard):
    unprotected = ["chmod 600 file", 'ls "$CHECKOUT" | grep file', 'cat "$TOP/unnamed"']
    refused = ['echo > "$TOP/new"', 'echo > "$STATE/new"', "bwrap --unshare-user --ro-bind / / true"]
    assert yard.working(unprotected + refused) == unprotected


def test_the_network_and_terminals_are_there(level, home):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import os, socket; os.openpty(); socket.create_connection({server.getsockname()})"
        walls = Walls(shown=(home, Path(sys.prefix), Path(sys.base_prefix)))
        assert subprocess.run(confined(level, walls, [sys.executable, "-c", code], home)).returncode == 0


def test_output_can_be_opened_again_by_name(keep, home, level):
    keep(confined(level, Walls(shown=(home,)), ["sh", "-c", "echo said >> /dev/stderr"], home)).wait()
    assert (home / "out").read_text() == "said\n"


@pytest.mark.parametrize("level", [Level.LANDLOCK], indirect=True)
@pytest.mark.parametrize(
    ("version", "works"), [(1, "write truncate"), (2, "write move truncate"), (3, "write move")], ids=str
)
def test_older_landlocks_do_what_they_can(level, home, version, works):
    (home / "open/inner").mkdir(parents=True)
    (home / "file").write_text("text")
    code = f"""
import os, pathlib
restrict(Walls((pathlib.Path("open"),)), {version})
for name, attempt in dict(
    write=lambda: open("open/new", "w"), escape=lambda: open("file", "a"),
    move=lambda: os.rename("open/new", "open/inner/new"), truncate=lambda: os.truncate("file", 0),
).items():
    try:
        attempt()
        print(name)
    except OSError:
        pass
"""
    *python, start = module_command("garrison.processes.confinement.landlock")
    done = subprocess.run([*python, start.replace("main; main()", "*") + code], capture_output=True, text=True)
    if "landlock_create_ruleset: Invalid argument" in done.stderr:
        pytest.skip("this kernel's Landlock is older")
    assert done.stdout.split() == works.split(), done.stderr


def test_a_probe_says_why_it_passed_a_level_over(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    assert probe([Level.BUBBLEWRAP, Level.NONE, Level.LANDLOCK]) == Probe(
        Level.NONE, ("The bubblewrap level does not work here: bwrap is not installed.",)
    )
    (home / "bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    (home / "bwrap").chmod(0o755)
    assert probe([Level.BUBBLEWRAP]).refusals[0].endswith("here: bwrap: setting up uid map: Permission denied.")


@pytest.mark.parametrize(
    ("pretence", "fault"),
    [("env", "a read-only folder could be written"), ("true", "what a trial wrote did not reach its folder")],
)
def test_a_probe_believes_only_what_it_sees(monkeypatch, pretence, fault):
    monkeypatch.setitem(levels._PREFIXES, Level.LANDLOCK, lambda walls, cwd: [pretence])
    assert probe([Level.LANDLOCK]) == Probe(Level.NONE, (f"The landlock level does not work here: {fault}.",))


def test_no_confinement_is_the_command_itself(home):
    assert confined(Level.NONE, Walls(hidden=(home,)), ("ls", "-l"), home) == ["ls", "-l"]


def test_the_macos_profile_puts_deeper_paths_later(home):
    (home / 'a"b').mkdir()
    line = confined(Level.SANDBOX_EXEC, Walls(writable=(home / 'a"b',), hidden=(home,)), ["ls"], home)
    assert line[1:6] == ["-D", f"PATH0={home}", "-D", f'PATH1={home}/a"b', "-p"]
    assert line[6].splitlines()[2:] == [
        '(deny file-read-data (subpath (param "PATH0")))',
        '(deny file-write* (subpath (param "PATH0")))',
        '(allow file-read-data (subpath (param "PATH1")))',
        '(allow file-write* (subpath (param "PATH1")))',
    ]
