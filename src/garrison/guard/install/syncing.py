"""Whether a settings file is likely to reach another machine."""

import os
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.git import find_checkout, real
from garrison.base.plumbing import git

# Below the home. These tools leave no trace on the files that they manage.
_MANAGERS = {
    ".local/share/chezmoi": "chezmoi",
    ".local/share/yadm": "yadm",
    ".config/yadm": "yadm",
    ".config/vcsh": "vcsh",
    ".config/home-manager": "Home Manager",
    ".mackup.cfg": "Mackup",
    ".dotdrop": "dotdrop",
    ".dotfiles": "a dotfiles repository",
    ".dotfiles.git": "a dotfiles repository",
    "dotfiles": "a dotfiles repository",
    ".cfg/HEAD": "a dotfiles repository",
}
_SYNCED_FOLDERS = {".stfolder": "Syncthing", ".dropbox": "Dropbox"}


def why_it_travels(path: Path, home: Path, project: Path | None) -> str | None:
    """The end of a sentence that starts with the file's name."""
    base = project or home
    if any(step.is_symlink() for step in (path, *path.parents) if not base.is_relative_to(step)):
        return "is reached through a symlink"
    if path.exists() and path.stat().st_nlink > 1:
        return "has a second hard link"
    if reason := _in_git(real(path)):
        return reason
    for mark, tool in _SYNCED_FOLDERS.items():
        # Dropbox keeps its own settings in the home, under the name with which it marks a synced folder.
        if any((folder / mark).exists() and (folder, tool) != (home, "Dropbox") for folder in path.parents):
            return f"is in a folder that {tool} syncs"
    for mark, tool in {} if project else _MANAGERS.items():
        if os.path.lexists(home / mark):
            return f"may be managed by {tool} (~/{mark.removesuffix('/HEAD')})"
    return None


def _in_git(path: Path) -> str | None:
    if (checkout := find_checkout(path.parent)) is None:
        return None
    try:
        # It names no tracked file, whatever the patterns say.
        if git(checkout.root, "check-ignore", "--", str(path), ok=(0, 1)):
            return None
        tracked = git(checkout.root, "--literal-pathspecs", "ls-files", "--", str(path))
    except UserError:
        return "is in a git repository"
    return "is tracked by git" if tracked else "is in a git repository that does not ignore it"
