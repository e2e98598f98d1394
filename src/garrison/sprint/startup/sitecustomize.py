"""Every Python that a sprint starts runs this first. What it would import from the user's checkout, as an editable
install has it do, it then imports from the sprint's copy. That Python is the project's, and may be an old one."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def moved(path: str) -> str:
    checkout, copy = os.environ.get("GARRISON_SOURCE"), os.environ.get("GARRISON_COPY")
    if not (checkout and copy and os.path.isabs(path)):
        return path
    real = os.path.realpath(path) + os.sep
    prefixes = tuple(os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix))
    own_files = tuple(prefix for prefix in prefixes if prefix.startswith(checkout + os.sep))
    if not real.startswith(checkout + os.sep) or real.startswith(own_files) or "-packages" + os.sep in real:
        return path
    return os.path.normpath(copy + real[len(checkout) :])


def turn_to_the_copy() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [moved(entry) for entry in sys.path if entry != here]
    # Setuptools may use a finder that maps each package to its folder.
    for name, finder in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping, namespaces = getattr(finder, "MAPPING", {}), getattr(finder, "NAMESPACES", {})
            mapping.update({package: moved(folder) for package, folder in mapping.items()})
            namespaces.update({package: list(map(moved, folders)) for package, folders in namespaces.items()})


def run_the_one_that_this_hides() -> None:
    spec = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


turn_to_the_copy()
run_the_one_that_this_hides()
