"""`/metrics` on the real server, and the blocks of docs/metrics.md in the real `promtool` and `prometheus`."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest
from prometheus_client.parser import text_string_to_metric_families

from garrison.base.saving import locked
from garrison.server.series import exposition
from garrison.usage.spending import Spent
from tests.support.fleets import fleet, heard, lost
from tests.support.running import COMMAND, TOOLS, Server, eventually, free_port, garrison, require
from tests.support.worlds import T0
from tests.support.writers import SECRET, Claude

PAGE = (TOOLS.parent / "docs/metrics.md").read_text()
EVERYTHING = exposition(fleet(heard('a "quoted" \\ name'), lost("gpu")), Spent(scanned_at=T0, problems=0)).decode()
RULE_TESTS = """
rule_files: [garrison.rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'garrison_alerts{instance="i",host="a",kind="ContextRot",severity="critical"}', values: 0 1x15 0x9}
      - {series: 'garrison_alerts{instance="i",host="a",kind="TurnFinished",severity="notice"}', values: 1x25}
    alert_rule_test:
      - {alertname: AgentNeedsYou, eval_time: 10m}
      - alertname: AgentNeedsYou
        eval_time: 11m
        exp_alerts:
          - exp_labels: {instance: i, host: a, kind: ContextRot}
            exp_annotations: {summary: ContextRot on a has gone unanswered for 10 minutes}
      - {alertname: AgentNeedsYou, eval_time: 18m}
  - interval: 1m
    input_series:
      - {series: 'up{job="garrison",instance="i"}', values: 1 0x9}
      - {series: 'garrison_host_link{host="a",link="connected"}', values: 1 0x9}
      - {series: 'garrison_host_link{host="b",link="connected"}', values: 1x10}
      - {series: 'garrison_host_link{host="b",link="lost"}', values: 0x10}
      - {series: 'garrison_sensors{host="b",sensor="codex",health="degraded"}', values: 0 1x9}
      - {series: 'garrison_sensors{host="b",sensor="vibe",health="ok"}', values: 1x10}
    alert_rule_test:
      - {alertname: GarrisonCannotSee, eval_time: 5m}
      - alertname: GarrisonCannotSee
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: garrison, instance: i}
            exp_annotations: {summary: Garrison cannot see all agents on i}
          - exp_labels: {host: a, link: connected}
            exp_annotations: {summary: Garrison cannot see all agents on a}
          - exp_labels: {host: b, sensor: codex, health: degraded}
            exp_annotations: {summary: Garrison cannot see all agents on b}
"""


@pytest.fixture
def agent(home, repo):
    agent = Claude(home, repo)
    agent.finish(123_000)
    return agent


@pytest.fixture
def etc(home):
    """A folder with the page's own files."""
    folder = home.parent / "prometheus"
    folder.mkdir()
    for text, name in re.findall(r"```yaml\n(# (\S+)\n.*?)```", PAGE, re.DOTALL):
        (folder / name).write_text(text)
    return folder


def promtool(*arguments, **options):
    command = [require(TOOLS / "servers/promtool"), *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=60, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def scrape(server):
    with server.request("/metrics") as response:
        assert (response.status, response.headers["Content-Type"]) == (200, "text/plain; version=0.0.4; charset=utf-8")
        return response.read().decode()


def spent(text):
    families = (family for family in text_string_to_metric_families(text) if family.type == "counter")
    return {s.labels["kind"]: s.value for family in families for s in family.samples if s.labels["vendor"] == "claude"}


def get(port, target, method="GET"):
    """With no token, and with the target exactly as it is spelt."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
        connection.request(method, target)
        with connection.getresponse() as response:
            return response.status, response.read()


def test_no_spelling_of_the_path_answers_without_the_token(server, config):
    for target in ("/metrics", "/metrics/", "/metrics?a=b", "/%6detrics", "/metrics%0A", f"/metrics?{server.token}"):
        assert (target, get(server.port, target)[0]) == (target, 401)
    assert [get(server.port, "/metrics", method)[0] for method in ("HEAD", "POST")] == [401, 401]
    for target in ("//metrics", "/./metrics", "/a/../metrics", "/METRICS", f"{server.origin}/metrics"):
        assert get(server.port, target)[0] in (401, 404), target
    assert server.request("/metrics", Authorization="Bearer wrong").status == 401
    assert server.request("/metrics", Host="garrison.example").status == 403
    assert not config.with_name("usage.db").exists()


def test_a_scrape_does_not_wait_for_a_scan_and_the_counter_outlasts_a_restart(agent, config):
    with Server() as server:
        with locked(config.with_name("usage.lock")):
            first = scrape(server)
            eventually(lambda: json.load(server.request("/api/usage/scan"))["running"])
            assert spent(first) == spent(scrape(server)) == {}
        assert 'garrison_context_tokens{host="local",vendor="claude"} 123000.0' in first
        before = eventually(lambda: spent(scrape(server)), 60)
        text = scrape(server)
    assert promtool("check", "metrics", input=text) == ""
    assert not any(private in text for private in (SECRET, agent.id, "shop"))
    total = json.loads(garrison("usage", "--json").stdout)["total"]
    assert before == {kind: total[kind] for kind in ("input", "output", "cache_read", "cache_write")}
    assert sum(before.values()) >= 123_000

    agent.path.unlink()
    with Server() as server:
        assert eventually(lambda: spent(scrape(server)), 60) == before


def test_the_service_answers_on_its_port_to_the_token_in_the_file(spawn, config):
    port = free_port()
    spawn(*COMMAND, "service", "run", "--port", str(port), stdout=subprocess.DEVNULL)
    eventually(lambda: garrison("service", "status").returncode == 0, 60)
    with closing(HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
        token = config.with_name("token").read_text()
        connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {token}"})
        assert b"garrison_sessions{" in connection.getresponse().read()
    assert get(port, "/metrics")[0] == 401


def test_a_server_that_is_not_scraped_does_without_the_library():
    script = "import sys, garrison.server.serve; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "garrison.server.metrics" in modules
    assert {"prometheus_client", "garrison.usage.api"}.isdisjoint(modules)


def test_promtool_finds_no_fault_with_a_fleet():
    assert promtool("check", "metrics", input=EVERYTHING) == ""


def test_the_page_lists_every_metric_label_and_value():
    rows = re.findall(r"^\| `(garrison_\w+)` \|(.*?)\|", PAGE, re.MULTILINE)
    samples = [sample for family in text_string_to_metric_families(EVERYTHING) for sample in family.samples]
    listed = {name: {"host", *re.findall(r"\w+", labels)} for name, labels in rows}
    assert listed == {sample.name: set(sample.labels) for sample in samples}
    values = {value for sample in samples for label, value in sample.labels.items() if label != "host"}
    assert values - set(re.findall(r"`(\w+)`", PAGE)) == set()


def test_the_page_s_rules_ask_only_for_series_that_exist(etc):
    selectors = re.findall(r'(garrison_\w+)\{(\w+)=~?"(.*?)"', (etc / "garrison.rules.yml").read_text())
    assert len(selectors) == 3
    for name, label, choices in selectors:
        for value in choices.split("|"):
            assert re.search(rf'^{name}\{{.*{label}="{value}"', EVERYTHING, re.MULTILINE)


def test_promtool_accepts_the_page_s_config_and_its_rules_fire_when_they_should(etc):
    (etc / "garrison.token").write_text("t0ken")
    (etc / "tests.yml").write_text(RULE_TESTS)
    assert "SUCCESS" in promtool("check", "config", etc / "prometheus.yml")
    assert "2 rules found" in promtool("check", "rules", etc / "garrison.rules.yml")
    assert "SUCCESS" in promtool("test", "rules", etc / "tests.yml")


def test_prometheus_scrapes_the_server_with_the_page_s_config(agent, server, etc, config, spawn):
    shutil.copy(config.with_name("token"), etc / "garrison.token")
    settings, log, port = etc / "prometheus.yml", etc / "log", free_port()
    settings.write_text(settings.read_text().replace(":7433", f":{server.port}").replace("15s", "1s"))
    flags = [f"--config.file={settings}", f"--storage.tsdb.path={etc}/data", f"--web.listen-address=127.0.0.1:{port}"]
    with log.open("w") as errors:
        spawn(require(TOOLS / "servers/prometheus"), *flags, stderr=errors)

    def query(expression):
        # It listens before it is ready, and says so in plain text.
        with suppress(ConnectionError, json.JSONDecodeError):
            answer = json.loads(get(port, f"/api/v1/query?{urlencode({'query': expression})}")[1])
            return [float(found["value"][1]) for found in answer["data"]["result"]]

    assert eventually(lambda: query("sum(garrison_spent_tokens_total)"), 60, log.read_text)[0] >= 123_000
    assert query('up{job="garrison"}') == query("sum(garrison_sessions)") == [1]
    assert query('garrison_context_tokens{vendor="claude"}') == [123_000]
