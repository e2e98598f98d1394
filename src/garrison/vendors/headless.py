"""What a CLI needs, besides its dialect, to play a whole script with nobody there. Each vendor has a `HEADLESS`."""

from typing import NamedTuple

from garrison.base.lazy import load


class Headless(NamedTuple):
    # They let it run the script's commands and the scratch home's hooks without asking.
    flags: tuple[str, ...] = ()


def headless_of(vendor: str) -> Headless:
    headless: Headless = load(f"garrison.vendors.{vendor}.headless").HEADLESS
    return headless
