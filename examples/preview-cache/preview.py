"""Previews of orders, as the shop's list shows them."""

from dataclasses import dataclass

from money import price


@dataclass(frozen=True)
class Order:
    number: int
    revision: int
    cents: int


class Previews:
    """Rendering is slow in a real shop, so each preview is kept."""

    def __init__(self) -> None:
        self._cache: dict[tuple[object, ...], str] = {}
        self.renders = 0

    def of(self, order: Order, locale: str) -> str:
        key = (order.number, order.revision)
        if key not in self._cache:
            self.renders += 1
            self._cache[key] = f"#{order.number}: {price(order.cents, locale)}"
        return self._cache[key]
