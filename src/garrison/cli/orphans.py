"""`garrison orphans`"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from garrison.cli.hosts import asker
from garrison.cli.output import json_option
from garrison.world.terms import LOCAL_HOST

if TYPE_CHECKING:
    from garrison.monitor.cleanup import Cleanup
    from garrison.monitor.remote.asking import RemoteCleanup

_HOST = "garrison.host"
_PID = click.IntRange(1, 2**31 - 1)


def _note_host(context: click.Context, _: click.Parameter, host: str | None) -> None:
    """The flag may stand before the subcommand or after it."""
    if host is not None and context.meta.setdefault(_HOST, host) != host:
        raise click.UsageError("Give only one --host.")


_host_option = click.option(
    "--host", metavar="NAME", callback=_note_host, expose_value=False, help="Do it on this host, through ssh."
)


@click.group(invoke_without_command=True)
@_host_option
@json_option
@click.pass_context
def orphans(context: click.Context, as_json: bool) -> None:
    """List the processes that sessions left running. Stopping one takes `inspect`, then `stop`.

    \b
    Example: garrison orphans --host build
    """
    if context.invoked_subcommand:
        return
    from garrison.terminal.orphans import leftovers

    with _cleanup() as cleanup:
        found = cleanup.leftovers()
    _report(found, lambda: leftovers(found, host=_host()), as_json=as_json)


@orphans.command()
@click.argument("pids", metavar="[PID]...", nargs=-1, type=_PID)
@click.option("--all", "everything", is_flag=True, help="Inspect every orphan, as one batch.")
@click.option(
    "--allow-port",
    "ports",
    metavar="N",
    multiple=True,
    type=click.IntRange(0, 65_535),
    help="Accept that it listens on this port. Repeat it for each.",
)
@click.option("--allow-unix", is_flag=True, help="Accept that it listens on Unix sockets.")
@_host_option
@json_option
def inspect(pids: tuple[int, ...], everything: bool, ports: tuple[int, ...], allow_unix: bool, as_json: bool) -> None:
    """Show what a stop would end, and give a token for it. Stops nothing.

    \b
    Example: garrison orphans inspect 4242 --allow-port 3000
    """
    from garrison.terminal.orphans import inspection
    from garrison.world.cleanup import UNIX_SOCKETS

    if bool(pids) == everything:
        raise click.UsageError("Give either the pids to inspect, or --all.")
    allowed = (*ports, UNIX_SOCKETS) if allow_unix else ports
    with _cleanup() as cleanup:
        result = cleanup.inspect_all(allowed) if everything else cleanup.inspect(pids, allowed)
    _report(result, lambda: inspection(result, host=_host()), as_json=as_json, failed=result.token is None)


@orphans.command()
@click.argument("token")
@click.option("--grace", metavar="SECONDS", type=click.IntRange(0, 600), help="From TERM to KILL.  [default: 5]")
@_host_option
@json_option
def stop(token: str, grace: int | None, as_json: bool) -> None:
    """Check again, then stop what that inspection showed. A token works once, within 60 seconds.

    \b
    Example: garrison orphans stop 7c1e09ab --grace 10
    """
    from garrison.terminal import orphans as view

    with _cleanup() as cleanup:
        report = cleanup.stop(token, grace)
    _report(
        report,
        lambda: view.stop(report, host=_host()),
        as_json=as_json,
        failed=bool(report.refusals or report.survivors),
    )


@orphans.command()
@click.argument("pid", type=_PID)
@click.option("--undo", is_flag=True, help="Stop keeping it.")
@_host_option
@json_option
def keep(pid: int, undo: bool, as_json: bool) -> None:
    """Say that a process is meant to run on, so that neither it nor its children are orphans.

    \b
    Example: garrison orphans keep 4242
    """
    from garrison.terminal.orphans import command

    with _cleanup() as cleanup:
        (cleanup.release if undo else cleanup.keep)(pid)
    undoing = f"{command(_host())} keep --undo {pid}"
    said = "is no longer kept." if undo else f"is kept while it runs. `{undoing}` undoes that."
    _report({"pid": pid, "kept": not undo}, lambda: f"Process {pid} {said}", as_json=as_json)


@orphans.command()
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=20, show_default=True, help="How many to show.")
@_host_option
@json_option
def stops(limit: int, as_json: bool) -> None:
    """List the recorded stops, newest first.

    \b
    Example: garrison orphans stops --limit 5
    """
    from garrison.monitor.cleanup import recorded_stops
    from garrison.terminal import orphans as view

    recorded = _remote_cleanup().stops(limit) if _is_remote() else recorded_stops(limit)
    _report({"stops": recorded}, lambda: view.stops(recorded, host=_host()), as_json=as_json)


@contextmanager
def _cleanup() -> Iterator["Cleanup | RemoteCleanup"]:
    from garrison.monitor.live import Monitor
    from garrison.monitor.settings import user_settings

    if _is_remote():
        yield _remote_cleanup()
    else:
        with Monitor(user_settings(), with_load=False) as monitor:
            yield monitor.cleanup()


def _remote_cleanup() -> "RemoteCleanup":
    from garrison.monitor.remote.asking import RemoteCleanup

    return RemoteCleanup(_host(), asker(_host()))


def _host() -> str:
    return str(click.get_current_context().meta.get(_HOST, LOCAL_HOST))


def _is_remote() -> bool:
    return _host() != LOCAL_HOST


def _report(result: object, as_text: Callable[[], str], *, as_json: bool, failed: bool = False) -> None:
    context = click.get_current_context()
    # The flag may also stand before the subcommand.
    if as_json or (context.parent and context.parent.params.get("as_json")):
        import msgspec

        click.echo(json.dumps(msgspec.to_builtins(result), indent=2))
    else:
        click.echo(as_text(), color=True)
    if failed:
        context.exit(1)
