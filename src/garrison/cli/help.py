"""The commands' help: the overview by section, and the examples that end each docstring."""

import re
from collections.abc import Iterator
from inspect import cleandoc

import click

from garrison.cli.catalogue import SECTIONS


class Overview(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        name_width = max(map(len, self.commands)) + 2
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                margin = " " * (formatter.current_indent + name_width)
                for name in names:
                    command, first = self.commands[name], f"{' ' * formatter.current_indent}{name:{name_width}}"
                    formatter.write(click.wrap_text(summary(command), formatter.width, first, margin) + "\n")
                    # Never wrapped, so that it can be pasted.
                    formatter.write(f"{margin}$ {examples(command)[0]}\n")


def summary(command: click.Command) -> str:
    """The first sentence, whole."""
    return command.get_short_help_str(limit=1_000)


def examples(command: click.Command) -> list[str]:
    """The shell lines after `Example:` or `Examples:`."""
    found = re.search(r"^Examples?:(.*)", cleandoc(command.help or ""), re.MULTILINE | re.DOTALL)
    return [line.strip() for line in found[1].strip().splitlines()] if found else []


def walk(command: click.Command, words: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], click.Command]]:
    """A command and all below it, each with the words that name it."""
    yield words, command
    if isinstance(command, click.Group):
        for name, below in command.commands.items():
            yield from walk(below, (*words, name))
