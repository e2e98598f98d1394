"""Install the programs that the tests run into .tools/, at the versions in pins/.

Each step is skipped while its pins are unchanged. `scripts/test` calls this.
"""

import asyncio
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "pins"
TOOLS = ROOT / ".tools"
CONDA = TOOLS / "conda"
DESKTOP = TOOLS / "desktop"
TOOLCHAINS = TOOLS / "toolchains"
POSTGRES = TOOLS / "postgres"
SHELLS = TOOLS / "shells"
SERVERS = TOOLS / "servers"
INSTALLERS = TOOLS / "installers"
# Rust asks for a whole C toolchain of conda's own, at 150 MB. It links as well with the system's `cc`.
C_TOOLCHAIN = (
    "gcc_impl",
    "binutils_impl",
    "ld_impl",
    "sysroot",
    "kernel-headers",
    "libsanitizer",
    "libstdcxx-devel",
    "libgcc-devel",
)
JEEPNEY = "jeepney==0.9.0"
NPM_FILES = ("package.json", "package-lock.json")
# Programs that the tests take from the system, with the Debian packages that supply them.
SYSTEM_PROGRAMS = {"cc": ("gcc", "libc6-dev"), "ssh": ("openssh-client",), "systemd-analyze": ("systemd",)}
# Unpacked and not installed, since installing these would start them as services.
SERVER_PACKAGES = ("openssh-server", "libwrap0", "prometheus")
SERVER_PROGRAMS = ("sbin/sshd", "bin/prometheus", "bin/promtool")


def run(*command: str | Path, cwd: Path = ROOT, **variables: str) -> None:
    path = f"{CONDA / 'bin'}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(command, cwd=cwd, env={**os.environ, "PATH": path, **variables}, check=True)


def once(target: Path, pins: list[Path], install: Callable[[], None]) -> None:
    # The path is part of the stamp because installed programs hold absolute paths.
    wanted = hashlib.sha256(bytes(target) + b"".join(pin.read_bytes() for pin in pins)).hexdigest()
    stamp = target / ".installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {target.relative_to(ROOT)} ...", flush=True)
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    install()
    stamp.write_text(wanted)


def conda_programs(pins: Path, target: Path, without: tuple[str, ...] = ()) -> None:
    from rattler import VirtualPackage, install, solve

    lines = pins.read_text().splitlines()
    specs = [line for line in lines if line and not line.startswith("#")]
    if sys.platform != "linux":
        specs = [spec for spec in specs if not spec.startswith("bubblewrap")]

    async def fetch() -> None:
        records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
        records = [record for record in records if not record.name.normalized.startswith(without)]
        await install(records, target, cache_dir=TOOLS / "conda-cache", show_progress=False)

    asyncio.run(fetch())


def npm_install(folder: Path) -> None:
    run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", cwd=folder)


def npm_agents() -> None:
    for name in NPM_FILES:
        shutil.copy(PINS / "agents" / name, TOOLS / "agents")
    npm_install(TOOLS / "agents")
    # Only these two need their install scripts, which put the native binary in place.
    run("npm", "rebuild", "--loglevel=error", "@anthropic-ai/claude-code", "opencode-ai", cwd=TOOLS / "agents")


def python_agent(name: str) -> None:
    run(CONDA / "bin/python", "-m", "venv", TOOLS / name)
    run(TOOLS / name / "bin/pip", "install", "--quiet", "--no-deps", "-r", PINS / f"{name}.txt")


def installers() -> None:
    """pipx and uv, and every wheel that they would fetch for Garrison, since the tests have no network."""
    pip, wheels, own = INSTALLERS / "bin/pip", INSTALLERS / "wheels", PINS / "installers.txt"
    run(sys.executable, "-m", "venv", INSTALLERS)
    run(pip, "wheel", "--quiet", "--no-deps", "--wheel-dir", wheels, "-r", PINS / "extras.txt", "-r", own)
    run(pip, "install", "--quiet", "--no-deps", "--no-index", "--find-links", wheels, "-r", own)


def is_debian() -> bool:
    return bool(shutil.which("apt-get")) and "ID=debian" in Path("/etc/os-release").read_text()


def is_root_on_debian() -> bool:
    return os.geteuid() == 0 and is_debian()


def apt_install(*arguments: str) -> None:
    run("apt-get", "update", "-qq")
    run("apt-get", "install", "-y", "-qq", *arguments, DEBIAN_FRONTEND="noninteractive")


def apt_unpack(folder: Path, *packages: str) -> None:
    folder.mkdir()
    if os.geteuid() == 0:
        run("apt-get", "update", "-qq")
    run("apt-get", "download", "-qq", "-o", "APT::Sandbox::User=root", *packages, cwd=folder)
    for package in sorted(folder.glob("*.deb")):
        run("dpkg-deb", "--extract", package, folder)
        package.unlink()


def launcher(path: Path, program: Path, library: Path) -> None:
    """A script that runs an unpacked program with its unpacked library."""
    libraries = shlex.quote(str(library.parent))
    path.write_text(f'#!/bin/sh\nLD_LIBRARY_PATH={libraries} exec {shlex.quote(str(program))} "$@"\n')
    path.chmod(0o755)


def system_programs() -> None:
    for program, packages in SYSTEM_PROGRAMS.items():
        if shutil.which(program):
            continue
        if is_root_on_debian():
            apt_install("--no-install-recommends", *packages)
        else:
            advice = f"On Debian, install {' and '.join(packages)}."
            print(f"{program} is missing, so the tests that need it cannot run. {advice}", file=sys.stderr)


def desktop() -> None:
    """A session bus, a library to listen on it with, and notify-send: the system's, or Debian's, only unpacked."""
    conda_programs(PINS / "desktop.txt", DESKTOP)
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", DESKTOP / "python", JEEPNEY)
    client = DESKTOP / "client/notify-send"
    client.parent.mkdir()
    if found := shutil.which("notify-send"):
        client.symlink_to(found)
    elif is_debian():
        unpacked = DESKTOP / "debian"
        # The libraries that these need in turn came with Chromium.
        apt_unpack(unpacked, "libnotify-bin", "libnotify4")
        launcher(client, unpacked / "usr/bin/notify-send", next(unpacked.rglob("libnotify.so.*")))


def servers() -> None:
    """sshd, Prometheus and promtool: Debian's, or elsewhere, whichever of them the system has."""
    unpacked = SERVERS / "debian"
    if is_debian():
        apt_unpack(unpacked, *SERVER_PACKAGES)
    for program in map(Path, SERVER_PROGRAMS):
        if is_debian():
            launcher(SERVERS / program.name, unpacked / "usr" / program, next(unpacked.rglob("libwrap.so.*")))
        elif found := shutil.which(program.name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin"):
            (SERVERS / program.name).symlink_to(found)


def toolchains() -> None:
    conda_programs(PINS / "toolchains.txt", TOOLCHAINS, without=C_TOOLCHAIN)


def chromium() -> None:
    """Debian's build, which root installs with its libraries and a font; else the one that Playwright pins."""
    folder = TOOLS / "chromium"
    if is_root_on_debian():
        apt_install("chromium", "fonts-dejavu-core")
    if is_debian() and (found := shutil.which("chromium")):
        (folder / "chromium").symlink_to(found)
    else:
        libraries = ["--with-deps"] if os.geteuid() == 0 else []
        command = [sys.executable, "-m", "playwright", "install", "--only-shell", *libraries, "chromium"]
        run(*command, PLAYWRIGHT_BROWSERS_PATH=str(folder))


def sentence_model() -> None:
    """A cache of the model hub, which the tests read with no network."""
    code = "from garrison.classify.local.fetching import model_files; model_files()"
    run(sys.executable, "-c", code, HF_HUB_CACHE=str(TOOLS / "models"))


def main() -> None:
    once(CONDA, [PINS / "conda.txt"], partial(conda_programs, PINS / "conda.txt", CONDA))
    once(ROOT / "node_modules", [ROOT / name for name in NPM_FILES], partial(npm_install, ROOT))
    once(TOOLS / "agents", [PINS / "agents" / name for name in NPM_FILES], npm_agents)
    for name in ("vibe", "deepseek"):
        once(TOOLS / name, [PINS / f"{name}.txt", PINS / "conda.txt"], partial(python_agent, name))
    once(INSTALLERS, [PINS / "installers.txt", PINS / "extras.txt"], installers)
    once(TOOLCHAINS, [PINS / "toolchains.txt"], toolchains)
    once(POSTGRES, [PINS / "postgres.txt"], partial(conda_programs, PINS / "postgres.txt", POSTGRES))
    once(SHELLS, [PINS / "shells.txt"], partial(conda_programs, PINS / "shells.txt", SHELLS))
    once(TOOLS / "models", [ROOT / "src/garrison/classify/local/fetching.py"], sentence_model)
    try:
        once(TOOLS / "chromium", [PINS / "dev.txt"], chromium)
    except subprocess.CalledProcessError:
        # The browser tests then skip with this reason, or fail under CI=true.
        print("Chromium could not be installed; the browser tests cannot run.", file=sys.stderr)
    try:
        once(SERVERS, [Path(__file__)], servers)
    except subprocess.CalledProcessError:
        print("sshd and Prometheus could not be fetched; the tests that need them cannot run.", file=sys.stderr)
    if sys.platform == "linux":
        once(DESKTOP, [PINS / "desktop.txt"], desktop)
        system_programs()


if __name__ == "__main__":
    main()
