"""Judge a wish to silence an alert."""

from datetime import datetime, timedelta

from garrison.base.errors import UserError
from garrison.world.observations import Silenced
from garrison.world.state import State
from garrison.world.terms import Silence
from garrison.world.view import describe


def silenced(state: State, alert_id: str, silence: Silence | None, minutes: int, now: datetime) -> Silenced | None:
    """What to keep for the alert; nothing, to bring it back."""
    world = describe(state, now)
    alert = next((a for a in (*world.alerts, *world.silenced_alerts) if a.id == alert_id), None)
    if alert is None:
        raise UserError(f"There is no alert {alert_id!r} now.", hint="`garrison status` lists their ids.")
    if alert.kind in state.settings.muted_alerts:
        raise UserError(f"Every {alert.kind} is muted.", hint="Take it out of alerts.muted in your settings.")
    until = now + timedelta(minutes=minutes) if silence is Silence.SNOOZED else None
    return Silenced(alert_id, silence, now, until) if silence else None
