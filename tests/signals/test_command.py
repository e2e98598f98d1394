import json

import pytest

from garrison.base.errors import UserError
from garrison.handoff.signals import Turn, conversation
from tests.support.running import garrison

TASK = '{"agent": "user", "text": "Is the café safe?"}'
SURE = '{"agent": "scout", "text": "It is definitely safe.\\u001b[2J", "id": 7}'


def test_the_report_names_lines_and_says_that_it_is_heuristic(home):
    (home / "talk.jsonl").write_text(f"{TASK}\n\n{SURE}\n")
    done = garrison("signals", "talk.jsonl", "--json")
    report = json.loads(done.stdout)
    (signal,) = report.pop("signals")
    assert (done.returncode, report) == (0, {"turns": 1, "heuristic": True})
    assert (signal["kind"], signal["agents"], signal["lines"]) == ("confidence_masking", ["scout"], [3])

    done = garrison("signals", "talk.jsonl", "--check")
    assert done.returncode == 1
    assert done.stdout.startswith("confidence_masking, line 3\n")
    assert "heuristics" in done.stdout
    assert "safe.\\x1b[2J" in done.stdout


def test_a_healthy_conversation_on_stdin_passes_the_check():
    done = garrison("signals", "-", "--check", input=TASK)
    assert (done.returncode, done.stdout.startswith("No signals in 0 turns.")) == (0, True)


def test_a_bad_line_is_named_without_a_traceback():
    done = garrison("signals", "-", "--json", input=f"{TASK}\n{{")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("garrison: <stdin>, line 2 is not valid JSON.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    data = f'{TASK} \r\n{{"agent": "a", "text": "x\u2028y \\ud83d", "scope": ["src"], "wave": 2}}\r\n\r\n'.encode(
        encoding
    )
    assert conversation.parse(data, "f") == {
        1: Turn("user", "Is the café safe?"),
        2: Turn("a", "x\u2028y ?", scope=("src",), wave=2),
    }


def test_an_agent_is_one_however_its_name_is_typed():
    lines = (json.dumps({"agent": name, "text": ""}) for name in ("Zoë", "zoe\u0308 ", "Zoe"))
    turns = conversation.parse("\n".join(lines).encode(), "f")
    assert [turn.agent for turn in turns.values()] == ["Zoë", "Zoë", "Zoe"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "f is empty"),
        (b"\xff\x00\xe9", "not UTF-8"),
        (b'{"agent": "a"}', "line 1: Object missing required field `text`"),
        (b'{"agent": "a", "text": 3}', r"Expected `str`, got `int` - at `\$.text`"),
        (b"[1]", "Expected `object`"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="deep"),
        (b'{"agent": "a", "text": "", "confidence": "sure"}', "not a confidence"),
        (b'{"agent": "a", "text": "", "context_fraction": 85}', "between 0 and 1"),
        pytest.param(b" " * (conversation.MAX_BYTES + 1), "over 8 MiB", id="large"),
    ],
)
def test_bad_input_is_refused_by_name(data, message):
    with pytest.raises(UserError, match=message):
        conversation.parse(data, "f")
