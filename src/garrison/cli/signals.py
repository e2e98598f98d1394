"""`garrison signals`"""

import json
from typing import BinaryIO

import click

from garrison.base.text import printable
from garrison.cli.output import json_option

_CAVEAT = "Signals are heuristics, tuned for English: they miss some trouble, and can be wrong."


@click.command()
@click.argument("file", metavar="FILE.jsonl", type=click.File("rb"))
@click.option("--check", is_flag=True, help="Exit with 1 if there is a signal.")
@json_option
@click.pass_context
def signals(context: click.Context, file: BinaryIO, check: bool, as_json: bool) -> None:
    """Look for signs of trouble in a conversation between agents.

    Each line is {"agent": ..., "text": ...}, and the first is the task. `-` reads stdin. The signals are heuristics:
    read their evidence before you act.

    \b
    Example: garrison signals review.jsonl
    """
    from garrison.handoff.signals import conversation, detect

    by_line = conversation.parse(file.read(conversation.MAX_BYTES + 1), getattr(file, "name", "<stdin>"))
    task, *turns = by_line.values()
    _, *numbers = by_line
    found = [(signal, [numbers[index] for index in signal.turns]) for signal in detect(task, turns)]
    if as_json:
        rows = [
            {"kind": s.kind, "agents": s.agents, "lines": lines, "evidence": s.evidence, "response": s.response}
            for s, lines in found
        ]
        click.echo(json.dumps({"signals": rows, "turns": len(turns), "heuristic": True}, indent=2))
    else:
        for signal, lines in found:
            where = f"line {lines[0]}" if len(lines) == 1 else f"lines {lines[0]} to {lines[-1]}"
            click.echo(f"{click.style(signal.kind, bold=True)}, {where}")
            for line in (*signal.evidence, f"Response: {signal.response}"):
                click.echo(f"  {printable(line)}")
            click.echo()
        click.echo(_CAVEAT if found else f"No signals in {len(turns)} turn{'s' * (len(turns) != 1)}. {_CAVEAT}")
    context.exit(1 if check and found else 0)
