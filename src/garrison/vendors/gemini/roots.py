"""Which project a folder under Gemini CLI's tmp/ is for."""

import os
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from garrison.base.files import first_line
from garrison.vendors.reading.decoding import Name, read_document


class _Projects(Struct):
    projects: dict[Name, Name]


def slugs(home: Path) -> dict[str, str]:
    """By the project's path."""
    return (read_document(home / "projects.json", _Projects) or _Projects({})).projects


def root_of(folder: Path) -> str | None:
    if root := first_line(folder / ".project_root").decode("utf-8-sig", "replace"):
        return root
    return next((root for root, slug in slugs(folder.parents[1]).items() if folder.name in (slug, hashed(root))), None)


def hashed(root: str) -> str:
    """What the oldest versions call a project's folder."""
    return sha256(os.fsencode(root)).hexdigest()
