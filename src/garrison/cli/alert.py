"""`garrison alert`"""

import click

from garrison.cli.hosts import asker
from garrison.world.terms import MAX_SNOOZE_MINUTES, SNOOZE_MINUTES, Silence

_alert_id = click.argument("alert_id", metavar="ID")


@click.group()
def alert() -> None:
    """Quieten an alert, by the id that `status` shows.

    \b
    Example: garrison alert snooze e54d7014
    """


@alert.command()
@_alert_id
def seen(alert_id: str) -> None:
    """Hide it until it happens again.

    \b
    Example: garrison alert seen e54d7014
    """
    _silence(alert_id, Silence.SEEN)
    click.echo(f"Alert {alert_id} is hidden until it happens again.")


@alert.command()
@_alert_id
@click.option(
    "--minutes",
    type=click.IntRange(1, MAX_SNOOZE_MINUTES),
    default=SNOOZE_MINUTES,
    show_default=True,
    help="For how long.",
)
def snooze(alert_id: str, minutes: int) -> None:
    """Hide it for a while.

    \b
    Example: garrison alert snooze e54d7014 --minutes 60
    """
    _silence(alert_id, Silence.SNOOZED, minutes)
    click.echo(f"Alert {alert_id} is snoozed for {minutes} min.")


@alert.command()
@_alert_id
def mute(alert_id: str) -> None:
    """Hide it for good.

    \b
    Example: garrison alert mute e54d7014
    """
    _silence(alert_id, Silence.MUTED)
    click.echo(f"Alert {alert_id} is muted. `garrison alert restore {alert_id}` brings it back.")


@alert.command()
@_alert_id
def restore(alert_id: str) -> None:
    """Show it again.

    \b
    Example: garrison alert restore e54d7014
    """
    _silence(alert_id, None)
    click.echo(f"Alert {alert_id} is shown again.")


def _silence(alert_id: str, silence: Silence | None, minutes: int = SNOOZE_MINUTES) -> None:
    from garrison.monitor.live import Monitor
    from garrison.monitor.settings import user_settings

    own_id, _, host = alert_id.partition("@")
    if host:
        from garrison.monitor.remote.wishes import SilenceAlert

        asker(host)(SilenceAlert(own_id, silence, minutes))
        return
    with Monitor(user_settings()) as monitor:
        monitor.poll()
        monitor.silence(alert_id, silence, minutes)
