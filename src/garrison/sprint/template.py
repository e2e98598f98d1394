"""The plan that `sprint init` writes."""

import json
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.saving import replace_file, writing
from garrison.sprint import budget, guesses

_TEMPLATE = """\
# Try it with `garrison sprint run {name} --dry-run`. A key behind # shows its default, or an example.

# What is to be true afterwards. Workers know nothing but this plan and the project.
objective = ""
acceptance = []
non_goals = []

# The command that proves it, run by a shell in `directory`.
test = {test}
{directory}
# allow = ["ruff check"]             # further commands that workers may run
# setup = "npm ci"                   # for each new worktree; by default, the repository's worktree.setup
# test_files = ["checks/*"]          # tests whose names do not say so
# candidates = 1                     # writers that try side by side
# repairs = 1                        # further rounds after a refused patch
# max_researchers = 2
# confinement = "bubblewrap"         # demand this level; by default, the best that works
# tolerate_known_failures = false    # tests that fail before the patch may go on failing
# waive_new_tests = "A refactoring"  # why no new test has to fail on the old code
# waive_copy_proof = "Only docs"     # why the tests need not load the source

# For every role. [researcher], [writer] and [reviewer] take the same keys, and choose for one role.
[agent]
vendor = {vendor}  # claude, codex, gemini, vibe, deepseek or opencode
# model = "name"
# command = ["program", "argument"]  # in place of vendor

# Only if the answer could change the patch.
# [[research]]
# question = "Which inputs make up the cache's key?"
# scope = ["src"]
# symptom = "What happens now"
# expected = "What should happen"
# entry_points = ["src/cache.py"]
# constraints = ["The cache stays in memory"]
# checks = ["python3 scripts/reproduce.py"]  # run for the researcher, who gets their output

# For the whole sprint. Each default counts once for each ticket.
[budget]
{limits}
# reserve = 0.6  # the share that research must leave for writing and verifying
"""


def write_plan(path: Path, folder: Path, root: Path) -> None:
    """For the project in `folder`. An existing file is never replaced."""
    agent, directory = guesses.agent(), folder.relative_to(root).as_posix()
    text = _TEMPLATE.format(
        name=path.name if path.name.isprintable() else "PLAN",
        test=_toml(guesses.test_command(folder) or ""),
        directory=f"{'# ' if directory == '.' else ''}directory = {_toml(directory)}",
        vendor=_toml(agent.kind if agent else "claude"),
        limits="\n".join(f"# {name} = {limit:_}" for name, limit in budget.DEFAULTS.items()),
    )
    try:
        path.touch(exist_ok=False)
    except FileExistsError as error:
        raise UserError(f"{path} is there already.", hint="Edit it, or give another name.") from error
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.", hint="Give another name.") from error
    with writing():
        try:
            replace_file(path, text.encode(errors="replace"))
        except OSError:
            # The empty file would be in the way of the next try.
            path.unlink()
            raise


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
