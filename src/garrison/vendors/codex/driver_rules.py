"""The permission profile of a Codex worker, which keeps what the user's own profile denies."""

from functools import reduce
from pathlib import Path
from typing import Any

from msgspec import Struct

from garrison.vendors.driving import Job
from garrison.vendors.reading.configs import Configs, merged, toml

_DENYING = ("deny", "none")


class _Profile(Struct):
    extends: str | None = None
    filesystem: dict[str, Any] = {}


class _Config(Struct):
    default_permissions: str | None = None
    permissions: dict[str, _Profile] = {}


def profile(job: Job, home: Path) -> dict[str, object] | None:
    """None for a writer whose user has no profile: the plain mode then keeps their settings, as for the network."""
    config = Configs().read(home / "config.toml", _Config, toml)
    if job.writes:
        writable = {str(job.worktree): "write", str(job.scratch): "write"}
        own = config.default_permissions
        return {"extends": own, "filesystem": writable} if own in config.permissions else None
    # A command that the user's rules allow leaves the sandbox, unless the profile denies some path.
    paths: object = {str(job.scratch): "write", str(job.scratch / ".denied"): "deny"}
    return {"extends": ":read-only", "filesystem": reduce(merged, map(_denials, _lineage(config)), paths)}


def _lineage(config: _Config) -> list[dict[str, Any]]:
    """The paths of the user's profile, and of those that it extends."""
    found, name = {}, config.default_permissions
    while name in config.permissions and name not in found:
        found[name] = config.permissions[name].filesystem
        name = config.permissions[name].extends
    return list(found.values())


def _denials(paths: dict[str, Any]) -> dict[str, Any]:
    within = {path: _denials(access) for path, access in paths.items() if isinstance(access, dict)}
    return {
        path: within.get(path) or access for path, access in paths.items() if within.get(path) or access in _DENYING
    }
