"""Where to look for each vendor, under the name by which the sensors' users know it."""

from garrison.vendors.sites import sites

__all__ = ["sites"]
