"""Write the reference pages from the commands' help and the table of settings. A test checks that they are current.

Run it with Garrison's own Python: .tools/dev/bin/python scripts/update_reference.py
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from inspect import cleandoc
from pathlib import Path

import click

from garrison.base.config_keys import RELEASE_KEYS, REPOSITORY_KEYS
from garrison.base.variables import VARIABLES
from garrison.cli.catalogue import SECTIONS
from garrison.cli.help import examples, walk
from garrison.cli.main import garrison
from garrison.monitor.provenance import USER_KEYS, defaults

DOCS = Path(__file__).resolve().parent.parent / "docs"
NOTICE = "<!-- Written by scripts/update_reference.py. Change the source, then run that. -->"


def pages() -> dict[Path, str]:
    blocks = {"reference-commands.md": commands_page(), "reference-settings.md": settings_page()}
    return {DOCS / name: "\n\n".join([NOTICE, *page]) + "\n" for name, page in blocks.items()}


def commands_page() -> Iterator[str]:
    yield "# Command reference"
    yield "The same as each command's `--help`. [Commands](commands.md) has the exit codes, the JSON and the routes."
    links = {heading: (f"[`{name}`](#garrison-{name})" for name in names) for heading, names in SECTIONS.items()}
    yield "\n".join(f"- **{heading}:** {', '.join(each)}" for heading, each in links.items())
    for heading, names in SECTIONS.items():
        yield f"## {heading}"
        for name in names:
            for words, command in walk(garrison.commands[name], ("garrison", name)):
                yield from described(words, command)


def described(words: Sequence[str], command: click.Command) -> Iterator[str]:
    name, context = " ".join(words), click.Context(command)
    prose = re.split(r"^Examples?:", cleandoc(command.help or ""), flags=re.MULTILINE)[0]
    yield f"{'#' * (len(words) + 1)} {name}"
    yield f"`{' '.join([name, *command.collect_usage_pieces(context)])}`"
    yield prose.replace("\b\n", "").strip()
    options = (parameter for parameter in command.params if isinstance(parameter, click.Option))
    if records := [record for option in options if (record := option.get_help_record(context))]:
        yield table(("Option", "Meaning"), ((f"`{flag}`", " ".join(meaning.split())) for flag, meaning in records))
    yield "\n".join(["```sh", *examples(command), "```"])


def settings_page() -> Iterator[str]:
    keys = USER_KEYS | RELEASE_KEYS
    yield "# Settings reference"
    yield (
        "[Settings](settings.md) says where the files are, and `garrison config` shows the values in force.\n"
        "Any key may stand in `config.toml`; those marked † also in a repository's `garrison.toml`.\n"
        "A `*` is a name of your choice."
    )
    yield table(
        ("Key", "Default", "Meaning", "Value"),
        (
            (
                f"`{setting.name}`{' †' * (setting.name in REPOSITORY_KEYS | RELEASE_KEYS)}",
                "" if setting.value is None else f"`{json.dumps(setting.value)}`",
                setting.meaning,
                keys[setting.name].expected,
            )
            for setting in sorted(defaults(), key=lambda setting: setting.name)
        ),
    )
    yield "## Environment"
    yield table(("Variable", "Meaning"), ((f"`{name}`", variable.meaning) for name, variable in VARIABLES.items()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
