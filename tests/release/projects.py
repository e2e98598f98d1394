"""Real repositories with a bare remote, and the real command to release them."""

import json
import subprocess

from tests.support.running import COMMAND

PACK = "pack:\n\tmkdir -p dist\n\tcp manifest.json dist/pack-$(VERSION).zip\n"
# Each notes that it ran, outside the repository.
LOGGED = """[release]
test = 'echo test >> ~/log'
build = 'echo build >> ~/log; mkdir -p dist; cp package.json dist/app-$GARRISON_RELEASE_VERSION.txt'
publish = 'echo publish >> ~/log'
"""


def package(version="1.0.0", **more):
    return json.dumps({"name": "shop", "version": version, **more}, indent=2) + "\n"


def manifest(version="1.0.0", **more):
    return json.dumps({"manifest_version": 3, "name": "Linklit", "version": version, **more}, indent=2) + "\n"


def ask(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *map(str, arguments)], capture_output=True, errors="replace")
    assert done.returncode == 0, done.stderr
    return done.stdout.rstrip("\n")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


class Shop:
    def __init__(self, home, files):
        self.root, self.remote = home / "shop", home / "remote.git"
        ask(home, "init", "--template=", "--bare", self.remote)
        ask(home, "init", "--template=", self.root)
        (self.root / ".git/hooks").mkdir()
        (self.remote / "hooks").mkdir()
        self.git("remote", "add", "origin", self.remote)
        self.commit("Start", files)
        self.git("push", "origin", "main")

    def git(self, *arguments):
        return ask(self.root, *arguments)

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def commit(self, message, files):
        self.write(files)
        self.git("add", "--", *(f":(literal){name}" for name in files))
        self.git("commit", "--message", message, "--", *(f":(literal){name}" for name in files))

    def hook(self, name, text):
        return script(self.root / ".git/hooks" / name, text)

    def run(self, *arguments, at=".", **options):
        # Zig and Go compile their runtimes first, which takes minutes on a loaded machine.
        command = [*COMMAND, "release", "-d", self.root / at, *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=900, **options)

    def release(self, *arguments, code=0, **options):
        done = self.run("--json", *arguments, **options)
        assert done.returncode == code, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *arguments, code, **options):
        """The message of a release that must change nothing."""
        before = self.state()
        done = self.run(*arguments, **options)
        assert done.returncode == code, done.stdout + done.stderr
        assert self.state() == before
        return done.stderr.splitlines()[-1]

    def state(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and self.root / ".git" not in path.parents)
        # A folder of output keeps the file with which it ignores itself.
        files = {path: path.read_bytes() for path in paths if path.relative_to(self.root).parts[1:] != (".gitignore",)}
        return files, self.git("show-ref"), self.git("status", "--porcelain"), ask(self.remote, "show-ref")

    def assert_pushed(self, tag, *changed):
        """The remote's branch ends in the annotated tag, whose commit changed these files, and nothing is left over."""
        assert ask(self.remote, "cat-file", "-t", tag) == "tag"
        assert ask(self.remote, "rev-parse", "main", f"{tag}^{{}}").split() == [self.git("rev-parse", "HEAD")] * 2
        if changed:
            assert sorted(self.git("diff", "--name-only", "HEAD^", "HEAD").split("\n")) == sorted(changed)
        assert self.git("status", "--porcelain") == ""


def checked(folder):
    """The names that the real sha256sum finds correct."""
    done = subprocess.run(["sha256sum", "--check", "SHA256SUMS"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return [line.removesuffix(": OK") for line in done.stdout.splitlines()]
