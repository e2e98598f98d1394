"""Find a model's tariff: in the user's settings, or else in the table that comes with genai-prices. Never online."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, time
from fnmatch import fnmatchcase
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from garrison.usage.tariffs import Period, Rates, Tariff
from garrison.vendors.accounting import Model

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

# As in `deepseek-r1:8b`, which runs on the user's own machine.
_LOCAL_SIZE = re.compile(r":[\d.]+b\b", re.IGNORECASE)
_KINDS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")


def table_version() -> str:
    """Importing the table takes longer than all the rest of a report, so its file is only looked at."""
    spec = find_spec("genai_prices")
    status = os.stat(os.path.join(os.path.dirname(spec.origin or "") if spec else "", "data.py"))
    return f"{status.st_size} {status.st_mtime_ns}"


def label(model: Model) -> str:
    """Its name in reports and in the user's prices."""
    return f"{model.name}-{model.speed}" if model.speed else model.name


def tariff_of(model: Model, own: Mapping[str, Mapping[str, float]]) -> Tariff | None:
    name = label(model)
    if given := own.get(name) or next((price for glob, price in own.items() if fnmatchcase(name, glob)), None):
        return Tariff((Period(((0, _rates(given)),)),))
    info = _listed(model)
    return _tariff(info, model.speed) if info else None


def _listed(model: Model) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    if _LOCAL_SIZE.search(model.name):
        return None
    # Through a gateway or a cloud, the provider is not the one that the CLI speaks for.
    for provider in (model.provider or None, None, *(["aws"] if "anthropic." in model.name else [])):
        with suppress(LookupError):
            info = get_snapshot().find_provider_model(model.name, None, provider, None)[1]
            # The table matches by prefix, and version 4-10 is not 4-1.
            return None if re.search(rf"{re.escape(info.id)}(?<=\d)\d", model.name) else info
    return None


def _tariff(info: "ModelInfo", speed: str) -> Tariff | None:
    if speed:
        variants = [each for each in info.price_variants or () if each.when == {"speed": speed}]
        # The first variant that applies counts.
        return Tariff(tuple(_period(each.prices, each.constraint) for each in variants[::-1])) if variants else None
    if isinstance(info.prices, list):
        return Tariff(tuple(_period(each.prices, each.constraint) for each in info.prices)) if info.prices else None
    return Tariff((_period(info.prices, None),))


def _period(price: "ModelPrice", constraint: Any) -> Period:
    from genai_prices.types import StartDateConstraint, TieredPrices, TimeOfDateConstraint

    prices = {kind: found for kind in _KINDS if (found := vars(price).get(f"{kind}_mtok")) is not None}
    steps = {
        kind: {0: found.base, **{tier.start: tier.price for tier in found.tiers}}
        if isinstance(found, TieredPrices)
        else {0: found}
        for kind, found in prices.items()
    }
    tiers = tuple(
        (size, _rates({kind: float(by[max(start for start in by if start <= size)]) for kind, by in steps.items()}))
        for size in sorted({0, *(start for by in steps.values() for start in by)})
    )
    if isinstance(constraint, StartDateConstraint):
        return Period(tiers, since=datetime.combine(constraint.start_date, time(), UTC).timestamp())
    if isinstance(constraint, TimeOfDateConstraint):
        return Period(tiers, hours=(_seconds(constraint.start_time), _seconds(constraint.end_time)))
    return Period(tiers)


def _rates(given: Mapping[str, float]) -> Rates:
    """A provider with no price for its cache charges it as input."""
    fresh = given.get("input", 0)
    write = given.get("cache_write", fresh)
    return fresh, given.get("output", 0), given.get("cache_read", fresh), write, given.get("cache_write_1h", write)


def _seconds(moment: time) -> int:
    offset = moment.utcoffset()
    return moment.hour * 3600 + moment.minute * 60 + moment.second - (int(offset.total_seconds()) if offset else 0)
