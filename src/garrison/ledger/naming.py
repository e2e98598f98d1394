"""A repository's name on a shared ledger, where the path of one clone means nothing.

It is the id of the first commit, on which all clones agree however they spell their remote. Forks and copies of a
template have that commit too, so the ledger also keeps the remote's `owner/name`, and a clone with another one has to
say which it is. The name is then kept in the clone's git config, where the user can also set one.
"""

import re
from contextlib import suppress
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.plumbing import git
from garrison.ledger.engines import Connection

_SETTING = "garrison.repository"
# Never a path, so that the two kinds of key can be told apart.
_NAME = re.compile(r"\w[\w./-]{0,199}")
_NETWORK_REMOTE = re.compile(r"(?:(?!file:)[\w+]+://[^/]+/|[^/:]+:(?!//))(?P<path>[^?#@]+?)(?:\.git)?/*")


class NamelessError(UserError):
    """A repository that only the user can name."""


def shared_name(connection: Connection, common_dir: Path, *, settle: bool = False) -> str:
    """Outside a transaction. Nothing is written unless it is to `settle` the name for good."""
    if name := _config(common_dir, _SETTING):
        if not _NAME.fullmatch(name):
            problem = f"{_SETTING} in {common_dir / 'config'} cannot be {name[:100]!r}."
            raise NamelessError(problem, hint="Use up to 200 letters, digits, `_`, `-`, `.` and `/`.")
        return name
    remote = remote_path(_config(common_dir, "remote.origin.url"))
    name = _first_commit(common_dir) or _only_one_from(connection, remote, common_dir)
    if remote and settle:
        connection.execute("INSERT INTO repository VALUES (?, ?) ON CONFLICT DO NOTHING", (name, remote))
    known = connection.execute("SELECT remote FROM repository WHERE name = ?", (name,)).fetchone()
    if remote and known and known[0] != remote:
        raise NamelessError(
            f"{common_dir} is a clone of {remote}, and has the same first commit as {known[0]} on the shared ledger.",
            hint=f"To share that one's records, run `git config {_SETTING} {name}`. To keep your own, run "
            f"`git config {_SETTING} {remote}` in each of your clones.",
        )
    if settle:
        # Another process may be writing the same, and a sandbox may forbid it. It is then worked out again.
        with suppress(UserError):
            _git(common_dir, "config", "--local", _SETTING, name)
    return name


def remote_path(url: str) -> str | None:
    """As in `acme/shop`, without the host, which has aliases, or a token. None for a remote on this machine."""
    found = _NETWORK_REMOTE.fullmatch(url)
    return "/".join(found["path"].lower().strip("/").split("/")[-2:]) if found else None


def _first_commit(common_dir: Path) -> str | None:
    """Of the default branch if that is known, since HEAD may be on a branch with a history of its own."""
    if _git(common_dir, "rev-parse", "--is-shallow-repository") == "true":
        return None
    for tip in ("refs/remotes/origin/HEAD", "HEAD"):
        if root := _git(common_dir, "rev-list", "--first-parent", "--max-parents=0", "--ignore-missing", tip, "--"):
            return root
    return None


def _only_one_from(connection: Connection, remote: str | None, common_dir: Path) -> str:
    names = connection.execute("SELECT name FROM repository WHERE remote = ?", (remote,)).fetchall()
    if len(names) != 1:
        raise NamelessError(
            f"The shared ledger knows a repository by its first commit, and {common_dir} is shallow or has none.",
            hint=f"Commit, or run `git fetch --unshallow`. Or run `git config {_SETTING} NAME`, with the name that "
            f"`git config {_SETTING}` shows in another clone.",
        )
    return str(names[0][0])


def _config(common_dir: Path, name: str) -> str:
    return _git(common_dir, "config", "--local", "--default=", "--get", name)


def _git(common_dir: Path, *arguments: str) -> str:
    return git(common_dir, "--no-replace-objects", "--git-dir=.", *arguments).decode(errors="replace").strip()
