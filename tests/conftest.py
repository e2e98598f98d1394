"""Every test gets a temporary home, an environment with nothing of its runner's, and only its own processes."""

import os
import shutil
import signal
import subprocess

import pytest
from hypothesis import HealthCheck, settings

from tests.support.postgres import Postgres
from tests.support.running import Server, new_repository

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

KEPT_VARIABLES = ("PATH", "CI")
FAILED = pytest.StashKey()


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Keep every test's work store on PostgreSQL.")


def pytest_xdist_auto_num_workers():
    # A test spends about a third of its time waiting for a process that is itself waiting.
    return (os.cpu_count() or 1) * 3 // 2


def pytest_configure():
    # `nohup` and a shell's `&` leave these ignored, which the processes that tests signal would inherit.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Only a failed test keeps its files. A whole run's are gigabytes, which a later quick run would have to delete."""
    report = yield
    item.stash[FAILED] = item.stash.get(FAILED, False) or report.failed
    if call.when == "teardown" and not item.stash[FAILED] and (folder := item.funcargs.get("tmp_path")):
        shutil.rmtree(folder, ignore_errors=True)
        # So that no later test gets the same path, as it would under pytest's own `tmp_path_retention_policy`.
        folder.mkdir(exist_ok=True)
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path.resolve() / "home"
    home.mkdir()
    for name in set(os.environ) - {*KEPT_VARIABLES, "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("GARRISON_HOME", str(home.parent / "garrison"))
    monkeypatch.chdir(home)
    return home


@pytest.fixture(autouse=True)
def config(home):
    """The user's config.toml. A test that needs more settings appends to it."""
    path = home.parent / "garrison/config.toml"
    path.parent.mkdir()
    path.write_text(f"processes.root_pid = {os.getpid()}\n")
    return path


@pytest.fixture(scope="session")
def postgres_server():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres(postgres_server, home, monkeypatch):
    """The session's server, with an empty database that is this test's ledger."""
    postgres_server.clear()
    monkeypatch.setenv("GARRISON_LEDGER", postgres_server.url)
    return postgres_server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def engine(request, home):
    """Runs a test on both engines of the work store."""
    if request.param == "postgres":
        request.getfixturevalue("postgres")
    return request.param


@pytest.fixture
def sqlite_only():
    """For a test about `work.db` or the ticket files themselves, which `--postgres` leaves on them."""


@pytest.fixture(autouse=True)
def _chosen_engine(request, home):
    """Before a module's own automatic fixtures, which may store something."""
    if "engine" in request.fixturenames:
        request.getfixturevalue("engine")
    elif request.config.getoption("--postgres") and "sqlite_only" not in request.fixturenames:
        request.getfixturevalue("postgres")


@pytest.fixture
def repo(home):
    return new_repository(home / "shop")


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def spawn():
    """Start a process that ends with the test; by default one that only waits."""
    started = []

    def spawn(*command, **options):
        started.append(subprocess.Popen(command or ("sleep", "600"), **options))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        process.wait()
