"""The examples in docs/handoffs.md work as they are printed."""

import re
from pathlib import Path

import garrison.handoff
from garrison.handoff import Status, api, parse_brief, parse_report

MANUAL = (Path(__file__).parents[2] / "docs/handoffs.md").read_text()


def example(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def test_the_report_answers_the_brief(handoffs):
    id = handoffs.brief(parse_brief(example("toml"))).id
    handoffs.submit(id, parse_report(example("json")))
    assert handoffs.accept(id).status is Status.COMPLETE


def test_the_python_example_runs(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop)
    exec(example("python"), {})
    assert capsys.readouterr().out.startswith("COMPLETE: ")


def test_the_package_offers_the_whole_api():
    assert {name: getattr(garrison.handoff, name) for name in dir(garrison.handoff)} == {
        name: getattr(api, name) for name in api.__all__
    }
    assert not hasattr(garrison.handoff, "unknown")
