"""What a process is, by its command line: a name that is safe to show, and whether it is anyone's to stop."""

import os
import re
from collections.abc import Collection
from enum import Enum
from fnmatch import fnmatchcase

from garrison.processes.table import INTERPRETERS
from garrison.processes.tree import Node, system


class Kind(Enum):
    GARRISON = "Garrison itself"
    # The user works in it, so what it starts is the user's.
    WORKPLACE = "a terminal or an editor"
    SHARED = "a shared program"


_SHELLS = {"sh", "ash", "bash", "dash", "zsh", "fish", "ksh", "csh", "tcsh", "nu", "elvish", "xonsh", "pwsh"}
_WORKPLACES = {
    *("tmux", "tmate", "screen", "zellij", "dtach", "abduco", "sshd", "sshd-session", "mosh-server", "ttyd"),
    *("xterm", "urxvt", "urxvtd", "st", "foot", "kitty", "alacritty", "ghostty", "konsole", "tilix", "terminator"),
    *("gnome-terminal", "gnome-terminal-server", "kgx", "ptyxis", "xfce4-terminal", "lxterminal", "qterminal"),
    *("wezterm", "wezterm-gui", "wezterm-mux-server", "terminal", "iterm2", "warp", "warp-terminal"),
    *("vi", "vim", "nvim", "gvim", "neovide", "emacs", "emacsclient", "nano", "hx", "kak", "kate", "gedit"),
    *("code", "code-insiders", "code-server", "codium", "cursor", "windsurf", "zed", "zed-editor", "sublime_text"),
    *("idea", "pycharm", "webstorm", "goland", "clion", "rustrover", "rider", "phpstorm", "studio"),
}
_WORKPLACE_PATHS = (".vscode-server/", ".cursor-server/", "Visual Studio Code.app/")
_DAEMONS = {
    *("ssh-agent", "gpg-agent", "keyboxd", "dirmngr", "scdaemon", "gnome-keyring-daemon", "dbus-daemon", "dbus-launch"),
    *("adb", "watchman", "sccache", "mvnd", "buck2d", "vbcscompiler", "nix-daemon", "ollama"),
    *("dockerd", "containerd", "conmon", "rootlesskit", "slirp4netns", "pasta", "colima", "limactl"),
    *("pulseaudio", "pipewire", "xclip", "xsel", "wl-copy", "chrome_crashpad_handler"),
}
# Daemons that run under a runtime's name, or under that of their client.
_DAEMON_WORDS = {
    "java": ("GradleDaemon", "KotlinCompileDaemon", "MavenDaemon"),
    "dotnet": ("VBCSCompiler", "/nodeReuse:true"),
    "git": ("credential-cache--daemon", "fsmonitor--daemon"),
    "git-credential-cache--daemon": ("",),
    "ssh": ("[mux]",),
    "bazel": ("bazel(",),
    "pm2": ("God Daemon",),
}
_BROWSERS = {
    *("firefox", "firefox-bin", "firefox-esr"),
    *("chrome", "google chrome", "chromium", "chromium-browser", "brave", "msedge"),
}
# A browser with none of these is the user's own, opened to show a page. The last two mark its helpers.
_DRIVEN = ("-headless", "--remote-debugging", "-marionette", "-juggler-pipe", "--type=", "-contentproc")
_MAX_NAME_LENGTH = 64
_END_OF_NAME = re.compile(r"[\s(\[=]")


def name(node: Node) -> str:
    """The executable's name, or that of the executable script which it interprets. Never an argument."""
    executable, *arguments = node.command
    found = _executable_name(executable)
    if arguments and not arguments[0].startswith("-") and (found in _SHELLS or found.startswith(INTERPRETERS)):
        script = os.path.join(system.cwd(node.pid) or "/", arguments[0])
        if os.path.isfile(script) and os.access(script, os.X_OK):
            found = os.path.basename(script)
    return found[:_MAX_NAME_LENGTH] or "unknown"


def kind(node: Node, shared_globs: Collection[str]) -> Kind | None:
    executable, *arguments = node.command
    program = _executable_name(executable).lower()
    names = {program}
    if program.startswith(INTERPRETERS):
        names.add(_interpreted(arguments))
    if "garrison" in names:
        return Kind.GARRISON
    if names & _WORKPLACES or program.startswith("emacs-") or any(path in executable for path in _WORKPLACE_PATHS):
        return Kind.WORKPLACE
    # A shell that waits for typing gives away a terminal that we do not know by name.
    if program in _SHELLS and node.vitals.has_terminal and all(map(_keeps_interactive, arguments)):
        return Kind.WORKPLACE
    if program in _DAEMONS or _mentions(node, _DAEMON_WORDS.get(program, ())):
        return Kind.SHARED
    if program in _BROWSERS and not _mentions(node, _DRIVEN):
        return Kind.SHARED
    if any(fnmatchcase(found, glob) for glob in shared_globs for found in (name(node), _executable_name(executable))):
        return Kind.SHARED
    return None


def _executable_name(executable: str) -> str:
    # Some programs, npm and Chrome among them, write their whole command line over their name.
    if (end := _END_OF_NAME.search(executable)) and not (executable.startswith("/") and os.path.isfile(executable)):
        executable = executable[: end.start()]
    return os.path.basename(executable).lstrip("-").rstrip(":")


def _interpreted(arguments: list[str]) -> str:
    """The script or the module."""
    return os.path.basename(next((argument for argument in arguments if not argument.startswith("-")), ""))


def _keeps_interactive(argument: str) -> bool:
    return argument.startswith("--") or (argument.startswith("-") and "c" not in argument)


def _mentions(node: Node, words: Collection[str]) -> bool:
    return any(word in part for word in words for part in node.command)
