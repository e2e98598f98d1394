"""Claude Code's shell prefix, which gets each command after the permission check.

No hook can do this: a rewritten command is judged by its new text, and a failed one's output cannot be replaced.
"""

from garrison.vendors.shelling import Shell, Shim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_BEFORE, _AFTER, _NO_INPUT = " && eval ", " && pwd -P >| ", " < /dev/null"


class _Prefix(Shim):
    file_name = "shell-prefix"
    mode = 0o755
    setting = ("env", "CLAUDE_CODE_SHELL_PREFIX")
    # Every command would exit 127, and no hook or MCP server would start.
    breaks_if_missing = True


class _Shell(Shell):
    shim = _Prefix()
    scratch_variable = "CLAUDE_CODE_TMPDIR"

    def obstacle(self, environ: "Mapping[str, str]") -> str | None:
        # It would take the rest of the shim's path for options, and every command would exit 127.
        if " -" in (environ.get("CLAUDE_CONFIG_DIR") or environ.get("HOME", "")):
            return 'Claude Code cannot start a shell prefix from a folder with " -" in its path.'
        return None

    def command_in(self, script: str) -> str | None:
        import shlex

        quoted, found, _ = script.partition(_BEFORE)[2].rpartition(_AFTER)
        try:
            words = shlex.split(quoted.removesuffix(_NO_INPUT))
        except ValueError:
            return None
        return words[0] if found and len(words) == 1 else None


SHELL = _Shell()
