"""`garrison worktree`"""

from pathlib import Path

import click

from garrison.cli.output import directory_option, json_option, show


@click.group()
def worktree() -> None:
    """Give a session a checkout of its own.

    \b
    Example: garrison worktree new fix-cart
    """


@worktree.command()
@click.argument("name")
@click.option("--from", "base", metavar="COMMIT", default="HEAD", help="Start the branch here, and not at HEAD.")
@click.option("--no-setup", is_flag=True, help="Do not run the repository's worktree.setup command.")
@directory_option
@json_option
def new(name: str, base: str, no_setup: bool, directory: Path, as_json: bool) -> None:
    """Make a checkout beside this one, on a new branch NAME.

    It gets the ignored files that .worktreeinclude names, its submodules, and the worktree.setup command of
    garrison.toml. Uncommitted changes stay where they are.

    \b
    Example: garrison worktree new fix-cart
    """
    import signal
    from shlex import quote

    from garrison.worktrees import new_worktree

    # So that what is half made is removed, as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    made = new_worktree(directory, name, base=base, run_setup=not no_setup)
    counts = {"Ignored files copied": len(made.copied), "Submodules": len(made.submodules), "Set up with": made.setup}
    lines = [
        f"Made {made.path}, on the new branch {made.branch} at {made.commit[:8]}.",
        *(f"{what}: {value}" for what, value in counts.items() if value),
        f"Start an agent there: cd {quote(made.path)}",
    ]
    show(made, "\n".join(lines), as_json=as_json)
