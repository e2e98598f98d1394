"""Confinement by macOS's `sandbox-exec`. Untested: only the profile's text is checked."""

from pathlib import Path

from garrison.processes.confinement.walls import Access, Walls, rules

_START = (
    "(version 1) (allow default) (deny file-write*)",
    '(allow file-write-data (regex #"^/dev/(null|zero|u?random|tty.*|ptmx|dtracehelper|fd/[0-9]+)$"))',
)
# Metadata stays readable, or no path through a hidden folder could be resolved.
_VERDICTS = {
    Access.WRITABLE: ("allow file-read-data", "allow file-write*"),
    Access.SHOWN: ("allow file-read-data", "deny file-write*"),
    Access.HIDDEN: ("deny file-read-data", "deny file-write*"),
}


def prefix(walls: Walls, cwd: Path) -> list[str]:
    words, profile = ["/usr/bin/sandbox-exec"], list(_START)
    # The last matching line decides. Paths go in as parameters, which need no quoting.
    for number, (path, access) in enumerate(rules(walls).items()):
        words += ["-D", f"PATH{number}={path}"]
        profile += [f'({verdict} (subpath (param "PATH{number}")))' for verdict in _VERDICTS[access]]
    return [*words, "-p", "\n".join(profile), "--"]
