"""What comes first in the World, and the World in a few words."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from garrison.base.text import counted
from garrison.world.model import Alert, Host, Session
from garrison.world.terms import Activity, AlertKind, Link, Severity

_ACTIVITIES = list(Activity)


def family_order(alerts: Sequence[Alert]) -> Callable[[Iterable[str], Activity], tuple[int, int]]:
    """A sort key from a family's ids and its root's activity. The alerts come most urgent first."""
    ranks: dict[str, int] = {}
    for rank, alert in enumerate(alerts):
        # Nothing that is done in the session would stop its orphan.
        if alert.severity is not Severity.NOTICE and alert.kind is not AlertKind.ORPHAN_PROCESS:
            for session in alert.sessions:
                ranks.setdefault(session, rank)
    return lambda ids, activity: (min(ranks.get(key, len(alerts)) for key in ids), _ACTIVITIES.index(activity))


def headline(roots: Iterable[Session], alerts: Sequence[Alert], hosts: Sequence[Host] = ()) -> str:
    urgent = sum(alert.severity is not Severity.NOTICE for alert in alerts)
    activities = Counter(root.activity for root in roots)
    parts = [f"{urgent} {'needs' if urgent == 1 else 'need'} you"] if urgent else []
    told = (Activity.WORKING, Activity.IDLE, Activity.UNKNOWN)
    parts += [f"{activities[activity]} {activity}" for activity in told if activities[activity]]
    if not parts and activities[Activity.AWAITING_INPUT]:
        parts.append(f"{activities[Activity.AWAITING_INPUT]} waiting")
    for link in (Link.LOST, Link.CONNECTING):
        if count := sum(host.link is link for host in hosts):
            parts.append(f"{counted(count, 'host')} {link}")
    return ", ".join(parts) or "No agents running"
