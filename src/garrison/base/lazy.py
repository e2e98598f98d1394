"""Names that a package offers without importing them, so that a hook pays only for the modules that it uses."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType


def load(name: str) -> "ModuleType":
    """As `importlib.import_module`, whose own import would cost a hook a millisecond."""
    __import__(name)
    return sys.modules[name]


def lazily(package: str, **modules: str) -> "Callable[[str], object]":
    """A package's `__getattr__`, from each name and the module in the package that defines it."""

    def find(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(load(f"{package}.{modules[name]}"), name)

    return find
