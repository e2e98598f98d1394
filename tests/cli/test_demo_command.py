import json
import signal
import sys

from tests.support.demo import DemoServer
from tests.support.running import Server
from tests.support.writers import Claude

# The real command, which at its end prints each path that it opened or listed, and each database and program.
AUDITED = """
import atexit, json, os, runpy, sys

touched = set()

def note(event, arguments):
    if event.startswith(("open", "os.", "glob.", "sqlite3.connect", "subprocess.")) and arguments:
        if isinstance(arguments[0], (str, bytes, os.PathLike)) and arguments[0] != ":memory:":
            touched.add(os.path.abspath(os.fsdecode(arguments[0])))

atexit.register(lambda: print(json.dumps(sorted(touched))))
sys.addaudithook(note)
runpy.run_module("garrison", run_name="__main__")
"""


def use(*flags):
    """Look, rename and mute as a page would. Returns the World, the token and the paths that were touched."""
    # -P, or Python itself would look for modules in the home, which is the current folder.
    with Server(command=[sys.executable, "-P", "-c", AUDITED, "--no-open", "--port", "0", *flags]) as server:
        world = server.state()
        assert server.request(f"/api/sessions/{world['sessions'][0]['id']}/name", b'{"name": "Ada"}').status == 204
        assert server.request(f"/api/alerts/{world['alerts'][0]['id']}", b'{"silence": "muted"}').status == 204
        assert server.request("/").status == 200
        assert server.request("/api/usage/days").status == 200
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(10) == 0
        return world, server.token, json.loads(server.stop())


def test_the_demo_reads_and_writes_nothing_of_the_users(home, repo, config):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in home.parent.rglob("*")}

    def private(paths):
        return {path for path in paths if path.startswith((str(home.parent), "/proc"))}

    agent = Claude(home, repo)
    agent.finish()
    # The same watch on a real run, to show that it would see.
    real, real_token, touched = use()
    stored = [config, config.with_name("token"), config.with_name("machine.db"), agent.path]
    assert (real["demo"], set(map(str, stored)) - private(touched)) == (False, set())

    before = contents()
    world, token, touched = use("--demo")
    assert (world["demo"], private(touched), contents()) == (True, set(), before)
    assert token != real_token


def test_a_demo_server_can_be_held_at_any_second():
    with DemoServer(20) as server:
        assert (server.state()["weather"], server.state()["now"]) == ("thunderstorm", "2026-03-01T09:00:20Z")
        server.seek(115)
        assert server.state()["weather"] == "snow"
