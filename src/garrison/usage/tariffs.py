"""What a model's tokens cost, by the time and the size of the request. Pure."""

from msgspec import Struct

_DAY_S = 86_400

# Dollars for a million tokens of input, output, cache read, cache write, and cache write that is kept for an hour.
Rates = tuple[float, float, float, float, float]


class Period(Struct, frozen=True):
    # Each applies to a whole request whose prompt is above its threshold. The first is at 0.
    tiers: tuple[tuple[int, Rates], ...]
    since: float | None = None
    # Seconds of the day, in UTC. It may span midnight.
    hours: tuple[int, int] | None = None

    def covers(self, at: int) -> bool:
        if self.hours:
            start, end = self.hours
            return (at - start) % _DAY_S < (end - start) % _DAY_S
        return self.since is None or at >= self.since


class Tariff(Struct, frozen=True):
    """Of the periods that cover a moment, the last counts; of none, the first."""

    periods: tuple[Period, ...]

    def cost(
        self, at: int, fresh: int, output: int, cache_read: int, cache_write: int, long_write: int, size: int
    ) -> float:
        """`size` chooses the tier."""
        period = self.periods[0]
        for other in self.periods[1:]:
            period = other if other.covers(at) else period
        rates = period.tiers[0][1]
        for threshold, dearer in period.tiers[1:]:
            rates = dearer if size > threshold else rates
        writes = (cache_write - long_write) * rates[3] + long_write * rates[4]
        return (fresh * rates[0] + output * rates[1] + cache_read * rates[2] + writes) / 1e6
