"""The project's own entry in a lock file."""

import posixpath
from collections.abc import Collection, Iterator
from typing import Any

from garrison.release.documents import Document, Spot
from garrison.release.formats.trees import dig, listed, locate
from garrison.release.versions import Rule


def in_npm(document: Document, member: str) -> list[Spot]:
    """`member` is the package's folder as seen from the lock file, which is `.` outside a workspace."""
    paths = [("version",), ("packages", "", "version")] if member == "." else [("packages", member, "version")]
    return locate(document, lambda tree: [dig(tree, *path) for path in paths], Rule.SEMVER)


def in_uv(document: Document, member: str) -> list[Spot]:
    def pick(tree: Any) -> Iterator[Any]:
        for package in listed(tree.get("package")):
            folders = (dig(package, "source", kind) for kind in ("editable", "virtual", "directory"))
            if any(isinstance(folder, str) and posixpath.normpath(folder) == member for folder in folders):
                yield package.get("version")

    return locate(document, pick, Rule.PYTHON)


def in_cargo(document: Document, crates: Collection[str]) -> list[Spot]:
    def pick(tree: Any) -> Iterator[Any]:
        packages = [package for package in listed(tree.get("package")) if isinstance(package, dict)]
        # A crate of the same name from a registry or from git has a source.
        ours = [package for package in packages if package.get("name") in crates and "source" not in package]
        yield from (package.get("version") for package in ours)
        # Where two crates share a name, those that depend on one give its version too.
        names = {f"{package['name']} {package.get('version')}".partition("@")[0] for package in ours}
        for package in packages:
            yield from (name for name in listed(package.get("dependencies")) if str(name).partition("@")[0] in names)

    return locate(document, pick, Rule.SEMVER)
