"""Whose usage is shown beside a source."""

from datetime import UTC, datetime

from garrison.base.config import Settings
from garrison.monitor.settings import user_settings
from garrison.monitor.source import Source
from garrison.usage.background import History, RealHistory


def history_of(source: Source, settings: Settings | None) -> History | None:
    """With no settings, the user's is not read."""
    if settings:
        return RealHistory(settings, user_settings)
    if not source.world().demo:
        return None
    from garrison.monitor.demo.story import story
    from garrison.usage.demo import DemoHistory

    now = datetime.now(UTC)
    return DemoHistory([fact for beat in story(now) for fact in beat.observations], now)
