"""What each real CLI tells a hook, and what it does with each kind of answer. `probe.py` stands in for the rules."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from garrison.base.lazy import load
from garrison.vendors import IDS
from garrison.vendors.script import Read, Run, Say, Write
from tests.support.running import eventually

pytestmark = pytest.mark.live


def probe(stage, vendor):
    """Returns a function that lists the events so far which have these fields."""
    stage.install(vendor)
    log = stage.home / "events.jsonl"
    log.touch()
    command = shlex.join(map(str, [sys.executable, Path(__file__).with_name("probe.py"), log]))
    next(stage.home.rglob("garrison/run")).write_text(f'#!/bin/sh\n[ "$1" = hook ] && exec {command} "$@"\n')
    return lambda **fields: [e for e in map(json.loads, log.read_text().splitlines()) if fields.items() <= e.items()]


@pytest.mark.parametrize("vendor", IDS)
def test_events_name_what_the_transcripts_name_and_answers_reach_the_model(stage, repo, vendor):
    events = probe(stage, vendor)
    child = stage.prompt(Write(repo / "child.py"), Say("First report"), Say("Second report"))
    # OpenCode drops what it has not yet read when a command exits, with or without Garrison.
    until_read = f"; until grep -rqsx 20000 {stage.home}/.local/share/opencode/tool-output; do sleep 0.05; done"
    long = Run("seq 20000" + until_read * (vendor == "opencode"))
    steps = Write(repo / "held.py"), long, Run("seq 7; exit 3"), Read(repo / "missing")
    heard = stage.run(vendor, *steps, *stage.delegate(vendor, child))

    assert "probe-denies" in heard
    assert [path.name for path in repo.glob("*.py")] == ["child.py"]
    for moment in load(f"garrison.vendors.{vendor}.hooks").TELLS_AGENT:
        assert f"note-at-{moment}" in (stage.heard(child) if moment == "subagent_start" else heard)
    # No note is lost to a tool's failure or to a replaced output.
    assert heard.count("note-at-after_tool") >= 3

    (failed,) = events(moment="after_tool", command="seq 7; exit 3")
    assert (failed["exit_code"], failed["failed"]) == ((None, None) if vendor == "codex" else (3, True))
    assert failed["replaceable"] == ("probe-read-7-words" in heard) == (vendor not in ("claude", "codex"))
    if vendor in ("gemini", "opencode", "deepseek"):
        assert "probe-read-20000-words" in heard
        assert not list(stage.home.rglob("garrison-output-*"))

    root = stage.session(vendor=vendor, parent_id=None)
    assert {event["session"] for event in events()} == {root["id"]}
    first, second = events(moment="subagent_end")
    assert (first["text"], first["is_retry"]) == ("First report", False)
    assert (second["text"], second["is_retry"]) == ("Second report", vendor != "gemini")
    assert "probe-sends-back" in stage.heard(child)
    assert "Second report" in heard
    stage.session(id=first["agent"], parent_id=root["id"])
    assert all(Path(path).exists() for path in (first["transcript"], first["agent_transcript"]) if path)
    assert failed["turn"] or vendor == "gemini"


@pytest.mark.parametrize("vendor", [vendor for vendor in IDS if vendor != "deepseek"])
def test_the_person_is_shown_notes_and_is_still_asked_for_approval(stage, repo, vendor):
    events = probe(stage, vendor)
    command = 'python3 -c \'open("approved", "w")\''
    prompt = stage.prompt(Run(command, escalate=True), Say("All finished"))
    terminal = stage.terminal(vendor, prompt, *(["--no-daemon"] if vendor == "codex" else []))
    if vendor != "vibe":
        eventually(lambda: events(moment="approval_asked", command=command), 60, lambda: stage.screen(terminal))
    stage.await_screen(terminal, {"claude": "proceed?", "codex": "Yes, proceed"}.get(vendor, "Allow once"))
    assert not (repo / "approved").exists()

    stage.press(terminal, "Enter")
    stage.await_screen(terminal, "word-at-turn_end")
    assert (repo / "approved").exists()
    assert bool(events(moment="approval_answered")) == (vendor == "opencode")
