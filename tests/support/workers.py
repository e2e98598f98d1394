"""A sprint's supervisor, as far as the map hears of it."""

from itertools import count

from garrison.ledger.workers import announce
from tests.support.running import git

SPRINT = "sprint-1a2b3c"
_numbers = count()


def new_worktree(repo):
    folder = repo.with_name(f"{repo.name}-{SPRINT}")
    git(repo, "worktree", "add", "--detach", str(folder))
    return folder


class Worker:
    """Announced from the start. `keeper` is a real process."""

    def __init__(self, keeper, repo, cwd, role="writer", vendor="command", session=None):
        self.keeper = keeper
        self._fields = {"sprint": SPRINT, "assignment": f"asg-{next(_numbers)}", "role": role, "vendor": vendor}
        self._fields |= {"session": session, "cwd": str(cwd), "repository": str(repo), "keeper_pid": keeper.pid}
        self.announce()

    def announce(self, *, ended=False, **fields):
        self._fields |= fields
        announce(ended=ended, **self._fields)

    def kill(self):
        self.keeper.kill()
        self.keeper.wait()
