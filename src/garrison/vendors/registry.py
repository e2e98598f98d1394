"""Every vendor, by its id."""

from garrison.base.lazy import load
from garrison.vendors import IDS
from garrison.vendors.contract import Vendor

VENDORS: dict[str, Vendor] = {id: load(f"garrison.vendors.{id}.homes").VENDOR for id in IDS}
