"""Other machines: each a real sshd on loopback, with its own user, home and process table, behind a cable to cut."""

import os
import select
import shlex
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from tests.support.running import TOOLS, eventually, free_port, require

# Not root, since sshd then needs no account and no folder of the system's.
USER, UID = "dev", 1000


def keygen(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


class Cable:
    """Carries TCP connections to a port, until it is cut or frozen."""

    def __init__(self, to_port):
        self._to_port, self._listener = to_port, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        # whole, cut, frozen or gone.
        self.state = "whole"
        self.connections = self.carried_bytes = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.state = "gone"
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                self.connections += 1
                threading.Thread(target=self._carry, args=(near,), daemon=True).start()

    def _carry(self, near):
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", self._to_port)) as far:
            while self.state in ("whole", "frozen"):
                for end in select.select([near, far] if self.state == "whole" else [], [], [], 0.05)[0]:
                    if not (data := end.recv(65_536)):
                        return
                    self.carried_bytes += len(data)
                    (far if end is near else near).sendall(data)


class Machine:
    """Garrison is in its ~/.local/bin, which is not on the PATH that sshd gives."""

    def __init__(self, name, folder, client_key, stack, sshd_config=""):
        self.name, self.home, port = name, folder / "home", free_port()
        self.garrison = script(
            self.home / ".local/bin/garrison", f'exec {shlex.quote(sys.executable)} -m garrison "$@"'
        )
        self.key = keygen(folder / "key")
        self.authorized = folder / "authorized"
        self.authorized.write_text(client_key)
        (folder / "passwd").write_text(f"{USER}:x:{UID}:{UID}::{self.home}:/bin/bash\n")
        (folder / "config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/key\nAuthorizedKeysFile {self.authorized}\n"
            f"PidFile none\nStrictModes no\nUsePAM no\nSetEnv PATH=/usr/bin:/bin LANG=C.UTF-8\n{sshd_config}\n"
        )
        walls = ["--dev-bind", "/", "/", "--ro-bind", folder / "passwd", "/etc/passwd", "--proc", "/proc"]
        walls += ["--unshare-user", "--uid", str(UID), "--gid", str(UID), "--unshare-pid", "--die-with-parent"]
        bwrap, sshd, log = require(TOOLS / "conda/bin/bwrap"), require(TOOLS / "servers/sshd"), folder / "log"
        if subprocess.run([bwrap, *walls, "true"], capture_output=True).returncode:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no user namespaces to run sshd in")
        with log.open("w") as errors:
            server = subprocess.Popen([bwrap, *walls, sshd, "-D", "-e", "-f", folder / "config"], stderr=errors)
        stack.callback(server.wait)
        stack.callback(server.kill)
        eventually(lambda: "Server listening" in log.read_text(), explain=log.read_text)
        self.cable = Cable(port)
        stack.callback(self.cable.close)

    def run(self, command):
        return subprocess.run(["ssh", self.name, command], check=True, capture_output=True, text=True).stdout.strip()


class Network(ExitStack):
    """`bin` has to come first on PATH: ssh finds its config through the password file, and not through HOME."""

    def __init__(self, folder):
        super().__init__()
        self._folder, self.bin = folder, folder / "bin"
        self.config, self.known_hosts = folder / "ssh_config", folder / "known_hosts"
        ssh = require(Path(shutil.which("ssh") or "/usr/bin/ssh"))
        script(self.bin / "ssh", f'exec {ssh} -F {self.config} "$@"')
        self._key = keygen(folder / "id")
        self.config.write_text(
            f"User {USER}\nHostName 127.0.0.1\nIdentityFile {folder}/id\nIdentitiesOnly yes\n"
            f"UserKnownHostsFile {self.known_hosts}\nGlobalKnownHostsFile none\n"
        )

    def machine(self, name, *, ssh_config="", sshd_config=""):
        machine = Machine(name, self._folder / name, self._key, self, sshd_config)
        with self.config.open("a") as config, self.known_hosts.open("a") as known:
            config.write(f"Host {name}\nPort {machine.cable.port}\n{ssh_config}\n")
            known.write(f"[127.0.0.1]:{machine.cable.port} {machine.key}")
        return machine
