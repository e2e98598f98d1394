"""Install, remove and look at the service."""

import re
import shlex
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.saving import replace_file, writing
from garrison.monitor.service.finding import address, keep_port, port_file, proven_link, service_port
from garrison.monitor.service.launchd import Launchd
from garrison.monitor.service.manager import MARK, Manager, job
from garrison.monitor.service.systemd import Systemd

_START_TIMEOUT_S = 30


@dataclass(frozen=True, kw_only=True)
class Status:
    manager: str
    file: str
    installed: bool
    # Whether this user's service answers on the service's port.
    running: bool
    port: int | None
    address: str | None
    log: str


def system_manager() -> Manager:
    return Launchd() if sys.platform == "darwin" else Systemd()


def last_port(manager: Manager) -> int | None:
    """The installed service's, else that of one that was run by hand."""
    return _port_in(_content(manager)) or service_port()


def status(manager: Manager) -> Status:
    port = last_port(manager)
    return Status(
        manager=manager.name,
        file=str(manager.file),
        installed=MARK.encode() in (_content(manager) or b""),
        running=port is not None and proven_link(port) is not None,
        port=port,
        address=address(port) if port else None,
        log=manager.log,
    )


def install(manager: Manager, port: int, check_free: Callable[[int], None]) -> bool:
    """Says whether anything had to be done. `check_free` raises if the service could not listen on the port."""
    before, wanted = _own_content(manager), manager.render(job(port))
    if not manager.is_there():
        command = shlex.join(job(port).command)
        raise UserError(
            f"No {manager.name} runs for this user here, so nothing was installed.",
            hint=f"Log in at the machine itself (on WSL, first set systemd=true in /etc/wsl.conf), or have your "
            f"desktop's autostart, cron or tmux run `{command}`.",
        )
    is_running = _port_in(before) == port and manager.is_running()
    if not is_running:
        check_free(port)
    with writing():
        if wanted != before:
            real(manager.file).parent.mkdir(parents=True, exist_ok=True)
            replace_file(manager.file, wanted, mode=0o644)
        keep_port(port)
        manager.enable()
    if is_running and wanted == before and proven_link(port):
        return False
    manager.restart()
    return True


def restart(manager: Manager) -> int:
    """Returns its port."""
    if (port := _port_in(_own_content(manager))) is None:
        raise UserError("The service is not installed.", hint="Run `garrison service install`.")
    manager.restart()
    return port


def uninstall(manager: Manager) -> bool:
    """Says whether there was anything to remove. Settings, history and the token stay."""
    if _own_content(manager) is None:
        return False
    with writing():
        manager.remove()
        port_file().unlink(missing_ok=True)
    return True


def await_link(port: int) -> str | None:
    deadline = time.monotonic() + _START_TIMEOUT_S
    while not (link := proven_link(port)) and time.monotonic() < deadline:
        time.sleep(0.2)
    return link


def _port_in(content: bytes | None) -> int | None:
    found = re.search(rb"--port\D+(\d{1,5})", content) if content and MARK.encode() in content else None
    return int(found[1]) if found and int(found[1]) < 65_536 else None


def _content(manager: Manager) -> bytes | None:
    try:
        return manager.file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UserError(f"{manager.file} cannot be read: {error.strerror}.", hint="Check its permissions.") from error


def _own_content(manager: Manager) -> bytes | None:
    content = _content(manager)
    if content is not None and MARK.encode() not in content:
        raise UserError(
            f"{manager.file} was not written by Garrison, so it was left alone.",
            hint=f"If you no longer want it, stop it with {manager.name} and move it away.",
        )
    return content
