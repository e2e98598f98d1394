"""A real PostgreSQL on loopback, and a relay that makes the way to it fail."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import threading
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

import psycopg

from garrison.ledger.work import WorkStore
from tests.support.running import TOOLS, eventually, free_port, require

# With characters that a URL has to escape. Both halves are looked for in what Garrison prints.
PASSWORD = "hunter2@/swordfish"
SECRETS = "hunter2", "swordfish"
_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",
    "shared_buffers": "32MB",
    "jit": "off",
    # Checking a password takes most of a connection's time otherwise.
    "scram_iterations": "1",
}
_NOBODY = 65534


def ledger_rows(query, *values):
    """From whichever work store the test has, through a connection of its own."""
    store = WorkStore()
    if store.address is None:
        with closing(sqlite3.connect(store.path)) as connection, connection:
            return connection.execute(query, values).fetchall()
    with psycopg.connect(store.address.url) as connection:
        cursor = connection.execute(query.replace("?", "%s"), values or None)
        return cursor.fetchall() if cursor.description else []


class Postgres:
    """The user `ada` owns the database `team`, and is no superuser."""

    def __init__(self):
        self._programs = require(TOOLS / "postgres/bin/postgres").parent
        self._folder, self.port, self._process = Path(tempfile.mkdtemp(prefix="postgres-")), free_port(), None
        self.url = self.url_of()

    def __enter__(self):
        (secret := self._folder / "password").write_text(PASSWORD)
        options = "--no-sync", "--encoding=UTF8", "--no-locale", "--auth=scram-sha-256", f"--pwfile={secret}"
        cheap = "-c", "scram_iterations=1"
        assert self._spawn("initdb", "--username=admin", *options, *cheap, self._folder / "data").wait() == 0, self.log
        self.start()
        self.administer(f"CREATE ROLE ada LOGIN PASSWORD '{PASSWORD}'", "CREATE DATABASE team OWNER ada")
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self._folder)

    @property
    def log(self):
        return (self._folder / "log").read_text()

    def url_of(self, user="ada", database="team", *, password=PASSWORD, port=None):
        return f"postgresql://{user}:{quote(password, safe='')}@127.0.0.1:{port or self.port}/{database}"

    def start(self):
        settings = (word for name, value in _SETTINGS.items() for word in ("-c", f"{name}={value}"))
        self._process = self._spawn("postgres", "-D", self._folder / "data", "-p", self.port, *settings)
        eventually(self._answers, 60, lambda: self.log)

    def stop(self, *, crash=False):
        """After a crash, the next start recovers from the write-ahead log."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self._process.wait(60)
            self._process = None

    def administer(self, *statements, database="postgres"):
        with psycopg.connect(self.url_of("admin", database), autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement)

    def clear(self):
        if self._process is None:
            self.start()
        self.administer(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'ada'",
            "DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION ada",
            database="team",
        )

    def _answers(self):
        assert self._process.poll() is None, self.log
        with suppress(psycopg.OperationalError):
            self.administer()
            return True

    def _spawn(self, program, *arguments):
        # It refuses to be root. Under another name in a user namespace, it can still reach root's private folders.
        as_user = ["unshare", f"--map-user={_NOBODY}", f"--map-group={_NOBODY}"] if os.geteuid() == 0 else []
        command = [*as_user, self._programs / program, *map(str, arguments)]
        with (self._folder / "log").open("a") as log:
            return subprocess.Popen(command, stdout=log, stderr=log, cwd=self._folder, env={"PATH": os.environ["PATH"]})


class Relay:
    """Passes bytes on to the server. `on_query(data)` may answer "hang", or "cut" to lose the server's reply."""

    def __init__(self, server, on_query=lambda data: None):
        self.on_query, self.connections = on_query, 0
        self._listener, self._server_port, self._sockets = socket.create_server(("127.0.0.1", 0)), server.port, []
        self.url = server.url_of(port=self._listener.getsockname()[1])

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *exception):
        for each in (self._listener, *self._sockets):
            _cut(each)
            each.close()

    def _accept(self):
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                self.connections += 1
                server = socket.create_connection(("127.0.0.1", self._server_port))
                self._sockets += [client, server]
                for each in (client, server):
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._ask, args=(client, server), daemon=True).start()
                threading.Thread(target=self._answer, args=(client, server), daemon=True).start()

    def _ask(self, client, server):
        with suppress(OSError):
            while data := client.recv(65_536):
                if (verdict := self.on_query(data)) == "hang":
                    return
                if verdict == "cut":
                    _cut(client)
                server.sendall(data)
            server.shutdown(socket.SHUT_WR)

    def _answer(self, client, server):
        with suppress(OSError):
            while data := server.recv(65_536):
                client.sendall(data)
        _cut(client)


def _cut(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
