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
    # The sandbox forbids getpeername, so a bash that no shell started takes its stdin for a remote login, and reads
    # ~/.bashrc in place of BASH_ENV. That is so whenever Codex was not started from a shell. The zeros mark it as ours.
    companions = (("SHLVL", "0001"),)
    breaks_if_missing = False


class _Shell(Shell):
    shim = _StartupFile()

    def obstacle(self, environ: "Mapping[str, str]") -> str | None:
        # Codex goes by the login shell. SHELL nearly always names the same, and a needless skill does no harm.
        login = os.path.basename(_login_shell())
        shell = "zsh" if os.path.basename(environ.get("SHELL", "")) == "zsh" else login
        return f"Your shell is {shell}, and Codex can be distilled only under bash." if shell in ("zsh", "sh") else None


def _login_shell() -> str:
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_shell
    except KeyError:
        return ""


SHELL = _Shell()
