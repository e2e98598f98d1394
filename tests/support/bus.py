"""A real D-Bus session bus of the test's own, with a notification daemon that prints what it is asked to show."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

from tests.support.running import TOOLS, require

DESKTOP = TOOLS / "desktop"
# No service folders, so that nothing of the machine's can be started through it.
_CONFIG = """<busconfig><type>session</type><listen>unix:path={socket}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""


@contextmanager
def _started(*command, **options):
    """Yields the first line that it prints."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@contextmanager
def session_bus(folder):
    (config := folder / "bus.conf").write_text(_CONFIG.format(socket=folder / "bus"))
    daemon = require(DESKTOP / "bin/dbus-daemon")
    with _started(daemon, "--nofork", "--print-address", f"--config-file={config}") as address:
        yield address


@contextmanager
def notification_daemon(address, record):
    """Yields a function that returns what has been shown so far."""
    record.touch()
    environment = {**os.environ, "PYTHONPATH": str(require(DESKTOP / "python"))}
    with _started(sys.executable, "-m", __name__, address, record, cwd=TOOLS.parent, env=environment) as ready:
        assert ready
        yield lambda: [json.loads(line) for line in record.read_text().splitlines()]


def main():
    from jeepney import HeaderFields, MessageType, message_bus, new_method_return
    from jeepney.io.blocking import open_dbus_connection

    address, record = sys.argv[1:]
    replies = {
        "GetServerInformation": ("ssss", ("test", "test", "1", "1.2")),
        "GetCapabilities": ("as", (["body", "body-markup"],)),
        "Notify": ("u", (1,)),
    }
    connection = open_dbus_connection(address)
    connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
    print("ready", flush=True)
    while call := connection.receive():
        member = call.header.fields.get(HeaderFields.member)
        if call.header.message_type is not MessageType.method_call:
            continue
        if member == "Notify":
            app, _, _, title, body, _, hints, _ = call.body
            with open(record, "a") as file:
                print(json.dumps({"app": app, "title": title, "body": body, "urgency": hints["urgency"][1]}), file=file)
        connection.send(new_method_return(call, *replies.get(member, ())))


if __name__ == "__main__":
    main()
