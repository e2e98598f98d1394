"""A later version may add to pinned.txt, with scripts/pin-interface. It never removes or renames what is there."""

from garrison.cli.help import walk
from garrison.cli.main import garrison
from tests.interface.survey import pinned, survey


def test_nothing_that_was_pinned_is_gone(home):
    assert sorted(pinned() - survey(home)) == []


def test_every_command_that_prints_json_has_its_fields_pinned():
    printing = {" ".join(words) for words, command in walk(garrison) if any("--json" in p.opts for p in command.params)}
    toured = {line.removeprefix("json ").partition(":")[0] for line in pinned()}
    assert printing - toured == set(), "Add it to tests/interface/tour.py, then run scripts/pin-interface."
