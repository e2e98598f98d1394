"""The help, its examples, and the reference that is made from them."""

import subprocess
import sys

import click

from garrison.cli.catalogue import SECTIONS
from garrison.cli.help import examples, walk
from garrison.cli.main import garrison
from scripts.update_reference import pages
from tests.support.calling import arguments_in, call

COMMANDS = {words: command for words, command in walk(garrison) if words}


def parsed(arguments):
    """The words that name the command, once click has accepted all of its arguments."""
    context, words = garrison.make_context("garrison", list(arguments)), ()
    while isinstance(context.command, click.Group) and (rest := [*context._protected_args, *context.args]):
        name, command, rest = context.command.resolve_command(context, rest)
        context, words = command.make_context(name, rest, parent=context), (*words, name)
    return words


def test_every_command_has_an_example_that_it_accepts(monkeypatch):
    # The files that the examples name are made up.
    for kind in (click.File, click.Path):
        monkeypatch.setattr(kind, "convert", lambda self, value, parameter, context: value)
    for words, command in COMMANDS.items():
        assert {parsed(arguments_in(line))[: len(words)] for line in examples(command)} == {words}


def test_the_overview_has_each_command_and_its_example_under_a_heading():
    blocks = call("--help").stdout.split("\n\n")[-4:]
    assert [block.partition(":\n")[0] for block in blocks] == ["See", "Guard", "Hand off", "Upkeep"]
    for block, names in zip(blocks, SECTIONS.values(), strict=True):
        for name in names:
            assert f"\n  {name} " in block
            assert f"$ {examples(COMMANDS[name,])[0]}\n" in f"{block}\n"
    assert {name for names in SECTIONS.values() for name in names} == {
        name for name, command in garrison.commands.items() if not command.hidden
    }


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'status'?" in call("stats").stderr


def test_the_reference_is_current():
    for path, text in pages().items():
        assert path.read_text() == text, "Run scripts/update_reference.py."


def test_a_command_imports_no_other():
    script = "import sys; from garrison.cli.main import garrison; garrison.commands['top']; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.removeprefix("garrison.cli.") for name in loaded} & {*garrison.commands} == {"top"}
