"""A virtual environment of the user's, cloned into a sprint's copy.

A link would not do: `uv run` or `pip install -e .` would then point the user's environment at the copy.
"""

import os
import shutil
from pathlib import Path

VIRTUAL_ENVIRONMENTS = (".venv", "venv")
# Files that hold the environment's path or the project's, and that installers rewrite in place.
_WITH_PATHS = ("pyvenv.cfg", "bin/*", "lib/*/site-packages/*.pth", "lib/*/site-packages/__editable__*.py")
_MAX_SCRIPT_BYTES = 1 << 20


def clone_venv(venv: Path, checkout: Path, copy: Path) -> None:
    """`venv` is its path within both. Packages are hard links, which installers replace and do not write into."""
    shutil.copytree(checkout / venv, copy / venv, symlinks=True, copy_function=_link)
    for path in [path for pattern in _WITH_PATHS for path in (copy / venv).glob(pattern)]:
        if path.is_file() and not path.is_symlink() and path.stat().st_size < _MAX_SCRIPT_BYTES:
            data, mode = path.read_bytes(), path.stat().st_mode
            if b"\0" not in data:
                for end in (b"/", b"\n", b"'", b'"'):
                    data = data.replace(os.fsencode(checkout) + end, os.fsencode(copy) + end)
                path.unlink()
                path.write_bytes(data)
                path.chmod(mode)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
