"""Codex's `BASH_ENV`, which bash reads after the permission check and inside the sandbox.

No hook can do this: a rewritten command escapes the user's rules, and replacing an output fails the agent's script.
"""

import os

from garrison.vendors.shelling import Shell, Shim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class _StartupFile(Shim):
    file_name = "bash-env"
    mode = 0o644
    setting = ("shell_environment_policy", "set", "BASH_ENV")
    breaks_if_missing = False


class _Shell(Shell):
    shim = _StartupFile()

    def obstacle(self, environ: "Mapping[str, str]") -> str | None:
        shell = os.path.basename(environ.get("SHELL") or _login_shell())
        if shell in ("zsh", "sh"):
            return f"Codex runs commands with your shell, {shell}, and only bash reads BASH_ENV."
        return None


def _login_shell() -> str:
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_shell
    except KeyError:
        return ""


SHELL = _Shell()
