"""The machinery under the vendors' readers."""

import os
import tracemalloc
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.vendors.reading.calls import Call, tool_call
from garrison.vendors.reading.finder import Finder
from garrison.vendors.reading.matching import Stint, pair
from garrison.vendors.reading.tail import Mark, Tail
from garrison.vendors.reading.zstd import ZstdTail, zstd
from garrison.world.observations import Process
from garrison.world.terms import ToolKind
from tests.support.worlds import T0, minutes

lines = st.lists(st.binary(min_size=1, max_size=40).filter(lambda line: b"\n" not in line), max_size=12)


@pytest.mark.parametrize(("kind", "encode"), [(Tail, bytes), (ZstdTail, zstd.compress)])
@given(lines=lines, cuts=st.lists(st.integers(1, 60), min_size=1))
def test_each_line_comes_once_however_the_writes_are_torn(tmp_path, kind, encode, lines, cuts):
    path, data, seen = tmp_path / "log", b"".join(encode(line + b"\n") for line in lines), []
    path.write_bytes(b"")
    tail = kind(str(path), None)
    for size in (*cuts, len(data)):
        with path.open("ab") as file:
            file.write(data[:size])
        data = data[size:]
        seen += tail.read()
    assert seen == lines


@pytest.mark.parametrize(("kind", "encode"), [(Tail, bytes), (ZstdTail, zstd.compress)])
def test_of_a_long_file_only_whole_lines_of_the_head_and_tail_are_read(tmp_path, kind, encode):
    written = [b"line %d" % number for number in range(20_000)]
    (tmp_path / "log").write_bytes(b"".join(encode(line + b"\n") for line in written))
    seen = list(kind(str(tmp_path / "log"), 4000).read())
    head, tail = seen[: seen.index(Mark.GAP)], seen[seen.index(Mark.GAP) + 1 :]
    assert 0 < len(head) < 1000
    assert 0 < len(tail) < 1000
    assert (head, tail) == (written[: len(head)], written[-len(tail) :])


def test_a_compressed_gigabyte_line_streams_past_in_bounded_memory(tmp_path):
    compressor = zstd.ZstdCompressor()
    frame = b"".join(compressor.compress(b"x" * 2**24) for _ in range(64)) + compressor.flush()
    (tmp_path / "log").write_bytes(frame + zstd.compress(b"\nafter\n"))
    tracemalloc.start()
    seen = list(ZstdTail(str(tmp_path / "log"), None).read())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert seen == [Mark.BAD_LINE, b"after"]
    assert peak < 16 << 20


def test_a_new_file_is_found_between_sweeps_and_a_symlink_loop_is_harmless(tmp_path, monkeypatch):
    monkeypatch.setattr("garrison.vendors.reading.finder.SWEEP_AT_MOST_EVERY_S", 3600)
    project = tmp_path / "logs/project"
    project.mkdir(parents=True)
    (tmp_path / "logs/loop").symlink_to("loop")
    (project / "old.jsonl").touch()
    os.mkfifo(project / "pipe.jsonl")
    for path in (project / "old.jsonl", project):
        os.utime(path, (T0.timestamp() - 60,) * 2)
    finder = Finder(tmp_path, "logs/*/*.jsonl")
    assert finder.changed_since(T0) == set()
    (project / "new.jsonl").touch()
    assert finder.changed_since(T0) == {str(project / "new.jsonl")}


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("git commit -m done", Call(ToolKind.SHELL, closes_out=True)),
        ("pytest && git -C api -c a=b commit", Call(ToolKind.SHELL, closes_out=True)),
        ("cat > docs/HANDOFF.md <<EOF", Call(ToolKind.SHELL, closes_out=True)),
        ("git log --grep commit", Call(ToolKind.SHELL)),
        ("git commit-tree HEAD", Call(ToolKind.SHELL)),
        ("echo how to git commit", Call(ToolKind.SHELL)),
        ("sed -n '1,200p' docs/HANDOFF.md", Call(ToolKind.READ, "docs/HANDOFF.md")),
        ("garrison handoff write --goal x", Call(ToolKind.EDIT, "HANDOFF.md", closes_out=True)),
        ("garrison handoff resume", Call(ToolKind.READ, "HANDOFF.md")),
        ("garrison handoff write --help", Call(ToolKind.SHELL)),
        ("ls HANDOFF.md", Call(ToolKind.SHELL)),
        ("CI=1 uv run pytest -x", Call(ToolKind.TEST)),
        ("cd web; npm run test", Call(ToolKind.TEST)),
        ("pip install pytest", Call(ToolKind.SHELL)),
    ],
)
def test_what_is_known_of_a_command(command, call):
    assert tool_call(ToolKind.SHELL, command=command) == call


def test_processes_take_the_first_stint_after_their_start_or_one_they_resumed():
    old, young, resumer = (Process(pid, "", minutes(at)) for pid, at in ((1, 0), (2, 10), (3, 30)))
    shortly = timedelta(seconds=3)
    stints = [
        Stint("before anyone", minutes(-60), minutes(-50)),
        Stint("resumed", minutes(-40), minutes(31)),
        Stint("old's", minutes(0) + shortly, minutes(1)),
        Stint("an exited run's", minutes(5), minutes(6)),
        Stint("young's", minutes(10) + shortly, minutes(20)),
    ]
    assert pair([old, young, resumer], stints) == {"old's": old, "young's": young, "resumed": resumer}
