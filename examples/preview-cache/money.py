"""Prices, as each locale writes them."""

FORMATS = {"en": "€{euros}.{cents:02}", "de": "{euros},{cents:02} €"}


def price(cents: int, locale: str) -> str:
    return FORMATS[locale].format(euros=cents // 100, cents=cents % 100)
