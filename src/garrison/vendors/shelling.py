"""How a vendor lets a command's output be distilled with its permissions, exit code and `cd` intact.

Each vendor's `shell.py` has one of these as `SHELL`. `guard.distilling.shims.shim_text` gives a shim's file.
Hooks import this, so it uses plain classes.
"""

from garrison.base.lazy import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Shim:
    """A file that the vendor runs or reads for each command. It lies beside the launcher, `run`."""

    # Its name once installed, its mode, and its template's name in the vendor's package.
    file_name: str
    mode: int
    template = "shim.sh"
    # The keys that lead to the setting whose value is its absolute path. The last is an environment variable.
    setting: tuple[str, ...]
    # Other variables that it needs, with their values. They go beside that one, unless the user has set them.
    companions: tuple[tuple[str, str], ...] = ()
    # If so, it must not be named in settings that may reach a machine that lacks it, unless the user asks for that.
    breaks_if_missing: bool


class Shell:
    shim: Shim | None = None
    # Of a long failing output, the model may see only this much of the end of this much of the start.
    keeps_last = 5_000
    keeps_first = 30_000
    # The variable that names a folder that its sandbox lets a command write to.
    scratch_variable = "TMPDIR"

    def __init__(self, *, by_hook: bool = False) -> None:
        # Whether a hook's reply can replace the output of a command, failed or not.
        self.by_hook = by_hook

    def obstacle(self, environ: "Mapping[str, str]") -> str | None:
        """Why commands cannot be distilled for a user with this environment, as a sentence. None if they can."""
        return None

    def command_in(self, script: str) -> str | None:
        """What the agent typed, from what the shim was given. None if that is not an agent's command."""
        return script


def shell_of(vendor: str) -> Shell:
    shell: Shell = load(f"garrison.vendors.{vendor}.shell").SHELL
    return shell
