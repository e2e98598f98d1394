"""What a notification says. The user's command gets a Message as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from garrison.base.git import find_checkout
from garrison.base.text import encodable, printable
from garrison.world.model import Alert, Notification, World
from garrison.world.raising import listed
from garrison.world.terms import LOCAL_HOST, AlertKind, Severity

_LINES = 5
_LONGEST_LINE = 300


@dataclass(frozen=True, kw_only=True)
class Who:
    id: str
    name: str
    vendor: str


@dataclass(frozen=True, kw_only=True)
class Item:
    """An alert, with where it is and whose."""

    id: str
    kind: AlertKind
    severity: Severity
    since: datetime
    summary: str
    advice: str
    repository: str | None
    worktree: str | None
    branch: str | None
    sessions: tuple[Who, ...]
    host: str = LOCAL_HOST


@dataclass(frozen=True, kw_only=True)
class Message:
    schema: int = 1
    id: str
    at: datetime
    title: str
    body: str
    # Most urgent first. Empty if it is about Garrison itself.
    alerts: tuple[Item, ...] = ()
    test: bool = False

    def for_pages(self) -> Notification:
        alert_id = self.alerts[0].id if self.alerts else ""
        return Notification(id=self.id, alert_id=alert_id, at=self.at, title=self.title, body=self.body)


def about(alerts: Sequence[Alert], world: World) -> Message:
    return worded([_item(alert, world) for alert in alerts], world.now)


def worded(items: Sequence[Item], now: datetime) -> Message:
    first = items[0]
    if len(items) == 1:
        title, lines = _heading(first), [first.summary, first.advice]
    else:
        title = f"{len(items)} more alerts"
        lines = [f"{_heading(item)}: {item.summary}" for item in items[:_LINES]]
        if len(items) > _LINES:
            lines.append(f"And {len(items) - _LINES} others: see `garrison status`.")
    return Message(
        id=f"{first.id}-{int(now.timestamp() * 1000)}",
        at=now,
        title=_line(title),
        body="\n".join(map(_line, lines)),
        alerts=tuple(items),
    )


def _line(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _LONGEST_LINE else f"{text[: _LONGEST_LINE - 1]}…"


def _heading(item: Item) -> str:
    folder = item.repository or item.worktree
    place = [Path(folder).name or folder] if folder else []
    if item.branch:
        place.append(f"({item.branch})")
    parts = [" ".join(place), listed([who.name for who in item.sessions]) if item.sessions else ""]
    return " · ".join(part for part in parts if part) or "Garrison"


def _item(alert: Alert, world: World) -> Item:
    by_id = {session.id: session for session in world.sessions}
    own = [by_id[session_id] for session_id in alert.sessions if session_id in by_id]
    worktree = alert.worktree or next((s.worktree or s.cwd for s in own), None)
    # A session can contest a worktree that is not its own, and an orphan's session may have left.
    place = alert.host, worktree
    there = next((s for s in (*own, *world.sessions) if worktree and place == (s.host, s.worktree or s.cwd)), None)
    on_disk = worktree if alert.host == LOCAL_HOST else None
    repository, branch = (there.repository, there.branch) if there else _from_git(on_disk, world)
    return Item(
        id=alert.id,
        kind=alert.kind,
        severity=alert.severity,
        since=alert.since,
        summary=alert.summary,
        advice=alert.advice,
        repository=repository,
        worktree=worktree,
        branch=branch,
        sessions=tuple(Who(id=s.id, name=s.name, vendor=s.vendor) for s in own),
        host=alert.host,
    )


def _from_git(worktree: str | None, world: World) -> tuple[str | None, str | None]:
    checkout = find_checkout(Path(worktree)) if worktree and not world.demo else None
    if checkout is None:
        return None, None
    branch = checkout.branch()
    return encodable(str(checkout.repository())), branch and encodable(branch)
