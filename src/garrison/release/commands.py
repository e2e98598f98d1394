"""Run a project's test, build or publish command."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

import psutil

from garrison.base.plumbing import outside_git
from garrison.release import journal
from garrison.release.model import Job, Release, ReleaseError, Step, Tool
from garrison.release.project import Project

_GRACE_S = 3


def run(project: Project, release: Release, step: Step, job: Job, variables: Mapping[str, str] = {}) -> bytes:
    """Its output goes to stderr as it comes. Only Cargo's stdout, which is for us, is returned."""
    environ = {**outside_git(os.environ), **_variables(project, release, step, job.tool), **variables}
    try:
        process = subprocess.Popen(
            job.command,
            shell=True,
            cwd=project.folder,
            env=environ,
            # At a terminal, a publisher may ask for a one-time password.
            stdin=None if os.isatty(0) else subprocess.DEVNULL,
            stdout=subprocess.PIPE if job.tool is Tool.CARGO else sys.__stderr__,
        )
        output, _ = process.communicate()
    except KeyboardInterrupt:
        _stop_children()
        raise
    if code := process.returncode:
        raise ReleaseError(f"The {step} command ended with {f'exit code {code}' if code > 0 else f'signal {-code}'}.")
    return output or b""


def _stop_children() -> None:
    """So that no build goes on writing while the release is continued or undone."""
    running = psutil.Process().children(recursive=True)
    for signal in (psutil.Process.terminate, psutil.Process.kill):
        for each in running:
            with suppress(psutil.Error):
                signal(each)
        _, running = psutil.wait_procs(running, timeout=_GRACE_S)


def _variables(project: Project, release: Release, step: Step, tool: Tool) -> dict[str, str]:
    variables = {
        "GARRISON_RELEASE_VERSION": release.version,
        "GARRISON_RELEASE_TAG": release.tag,
        "GARRISON_RELEASE_PREVIOUS_TAG": release.previous_tag or "",
        "GARRISON_RELEASE_NOTES": str(journal.notes_file(project)),
        "GARRISON_RELEASE_DIST": str(project.root / release.dist),
    }
    # Each of these would otherwise ask git, which has only the last release's tag.
    if tool is Tool.MAKE:
        variables["VERSION"] = release.version
    if tool is Tool.PYTHON and release.tag_only:
        for name in ("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "POETRY_DYNAMIC_VERSIONING_BYPASS"):
            variables[name] = release.version
    if tool is Tool.GORELEASER:
        variables.update(_for_goreleaser(project, release, step))
    return variables


def _for_goreleaser(project: Project, release: Release, step: Step) -> dict[str, str]:
    # It takes no prefix, but what it publishes has to be under the real tag.
    variables = {"GORELEASER_CURRENT_TAG": release.tag if step is Step.PUBLISH else f"v{release.version}"}
    if release.previous_tag:
        variables["GORELEASER_PREVIOUS_TAG"] = release.previous_tag
    # GoReleaser 2.11 will not even build without a remote, so it is shown one that is only in its environment.
    if not project.git("remote"):
        count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables["GIT_CONFIG_COUNT"] = str(count + 1)
        variables[f"GIT_CONFIG_KEY_{count}"] = "remote.origin.url"
        variables[f"GIT_CONFIG_VALUE_{count}"] = f"local/{project.root.name}"
    return variables
