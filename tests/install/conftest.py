import os

import pytest

from garrison.guard import install as installing


class Machine:
    """The installer's functions, for the test's own home."""

    def __init__(self, home):
        self.home = home

    def install(self, *vendors, **options):
        return installing.install(vendors, home=self.home, environ=os.environ, **options)

    def uninstall(self, *vendors, **options):
        return installing.uninstall(vendors, home=self.home, environ=os.environ, **options)

    def survey(self, vendor, **options):
        return installing.survey([vendor], home=self.home, environ=os.environ, **options)[-1]

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def files(self):
        """Everything in the home, less the shims that stay for running sessions."""
        paths = (path for path in self.home.rglob("*") if ".git" not in path.parts)
        kept = (path for path in paths if not path.name.startswith(("shell-prefix", "bash-env")))
        return {
            str(path.relative_to(self.home)): (path.is_symlink(), path.stat().st_mode, path.read_bytes())
            for path in kept
            if path.is_file()
        }


@pytest.fixture
def machine(home, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/bash")
    return Machine(home)
