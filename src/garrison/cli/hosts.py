"""The options that name remote hosts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from garrison.base.config import Settings
    from garrison.monitor.remote.wishes import Wish

Command = TypeVar("Command", bound=Callable[..., Any])

on_host_option = click.option("--host", metavar="NAME", help="Do it on this host, through ssh.")


def hosts_options(command: Command) -> Command:
    command = click.option("--local", is_flag=True, help="Leave out the hosts of remote.hosts.")(command)
    watch = "Watch this host too, through ssh, in place of those of remote.hosts. Repeat it for each."
    return click.option("--host", "hosts", metavar="NAME", multiple=True, help=watch)(command)


def chosen(settings: "Settings", hosts: Sequence[str], local: bool) -> Sequence[str]:
    if hosts and local:
        raise click.UsageError("Give either --host or --local.")
    return () if local else hosts or settings.hosts


def refuse_in_demo(hosts: Sequence[str]) -> None:
    if hosts:
        raise click.UsageError("The demo reads no machine, so it takes no --host.")


def asker(host: str) -> "Callable[[Wish], Any]":
    from garrison.monitor.remote.asking import ask_once
    from garrison.monitor.settings import user_settings
    from garrison.sensors.remote.ssh import targets

    (target,) = targets(user_settings(), [host])
    return partial(ask_once, target)
