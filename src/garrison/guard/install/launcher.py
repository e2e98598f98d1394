"""The launcher: the only file that knows where Garrison is."""

import sys
from collections.abc import Mapping
from pathlib import Path
from shlex import quote

import garrison
from garrison.vendors.setting import USER

_SCRIPT = """\
#!/bin/sh
# Written by `garrison install`. `run ARGS...` is `garrison ARGS...`, and `run --check` says whether it is still there.
if [ "$1" = --project ]; then
  [ -f "${{0%/*}}/{user}.json" ] && exit 1
  shift
fi
{pin}if [ -x {python} ] && [ -f {main} ]; then
  [ "$1" = --check ] && exit 0
  # -I, so that nothing is imported from the agent's folder or PYTHONPATH. -S, since `site` is slow.
  exec {python} -IS -c {code} "$@"
fi
found=$(command -v garrison)
case $found in /*) ;; *) exit 127 ;; esac
[ "$1" = --check ] || exec "$found" "$@"
"""


def launcher_text(home: Path, environ: Mapping[str, str]) -> str:
    package = Path(garrison.__file__).parent
    libraries = (folder for folder in sys.path if folder.endswith(("/site-packages", "/dist-packages")))
    folders = list(dict.fromkeys([str(package.parent), *libraries]))
    listed = ", ".join(f'"{_escaped(folder)}"' for folder in folders)
    state = environ.get("GARRISON_HOME", "")
    pinned = home / state[2:] if state.startswith("~/") else Path(state).absolute()
    return _SCRIPT.format(
        pin=f"export GARRISON_HOME={quote(str(pinned))}\n" if state else "",
        user=USER,
        python=quote(sys.executable),
        main=quote(str(package / "__main__.py")),
        code=quote(f"import sys; sys.path += [{listed}]; from garrison.__main__ import main; main()"),
    )


def _escaped(text: str) -> str:
    return text.encode("unicode_escape").decode().replace('"', '\\"')
