"""The rules of a brief, and the text that an agent is given. Pure, but for looking at the scope."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import structs

from garrison.base.errors import UserError
from garrison.base.tokens import estimate_tokens
from garrison.handoff import places
from garrison.handoff.model import NEW, Brief
from garrison.handoff.wording import clipped, one_line, some

_LISTS = ("inputs", "decisions", "must_not", "tools")
_HEADINGS = ("Inputs", "Decided; do not reopen", "You must not", "Tools")
_MARKED_NEW = re.compile(r"\(new\)\s*$", re.IGNORECASE)
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']*'(?!\w)|\([^()]*\)")
_ABBREVIATION = re.compile(r"\b(?:[a-z]|vs|etc|cf|incl|approx|no|fig|dr|mr|mrs|ms|st|inc)\.|\.\.\.", re.IGNORECASE)
_NEXT_SENTENCE = re.compile(r"[.!?] (\w)|[\u3002\uff01\uff1f] ?\w")

_SPEAKER = re.compile(
    r"""^[\s>*#\[{<]{0,8}(?:(?:user|human|assistant|ai|claude|codex|gemini)[*\]]{0,2}[:>]
    |"role":)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_LOG_LINE = re.compile(
    r"""^[^\w\n]{0,8}(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d
    |^[^\n]{0,40}\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b|^[^\n]{0,200}\b(?:PASSED|FAILED)\b
    |^Traceback\ \(|^[ \t]+File\ "[^\n]*",\ line\ \d|^[ \t]+at\ [^\n]*:\d+|^[^\n]*\x1b\[""",
    re.MULTILINE | re.VERBOSE,
)
# An error message or two is an input. This many lines are a paste.
_PASTED_TURNS, _PASTED_LINES = 2, 5


def tidied(brief: Brief, root: Path, default_turns: int) -> Brief:
    """The brief in its plain form, or a refusal."""
    lines = {field: one_line(getattr(brief, field)) for field in ("agent", "task")}
    for field in ("agent", "task", "output_format"):
        if not getattr(brief, field).strip():
            raise UserError(f"The brief's {field} is empty.", hint="Fill it in.")
    if not is_one_sentence(lines["task"]):
        raise UserError(
            f"The task is more than one sentence: {clipped(lines['task'], 200)!r}.",
            hint="Keep the one thing to do. Put background under inputs, and a second job in a brief of its own.",
        )
    if not brief.scope:
        raise UserError("The brief's scope is empty.", hint="List the files or folders to work on.")
    return structs.replace(
        brief,
        **lines,
        **{field: tuple(filter(None, map(str.strip, getattr(brief, field)))) for field in _LISTS},
        scope=tuple(dict.fromkeys(_scope_entry(root, entry) for entry in brief.scope)),
        output_format=brief.output_format.strip(),
        max_turns=brief.max_turns or default_turns,
    )


def is_one_sentence(task: str) -> bool:
    prose = _ABBREVIATION.sub("-", _QUOTED.sub("x", task))
    return not any(found[1] is None or found[1].isupper() for found in _NEXT_SENTENCE.finditer(prose))


def text_of(id: str, brief: Brief, worktree: str, max_summary_chars: int, *, supervised: bool = False) -> str:
    """What the agent is given. A `supervised` one only prints its report, and its supervisor stores that."""
    rights = "edit only these" if brief.writes else "edit only what is new" if brief.writable else "edit nothing"
    sections = [
        _section(f"Scope, in {worktree} ({rights})", brief.scope),
        *(_section(heading, getattr(brief, field)) for field, heading in zip(_LISTS, _HEADINGS, strict=True)),
    ]
    parts = [
        f"{id} is your assignment, as {brief.agent}.\nTask: {brief.task}",
        *filter(None, sections),
        f"Output: {brief.output_format}\nBudget: {brief.max_turns} turns.",
        _how_to_report(id, max_summary_chars, supervised),
    ]
    return "\n\n".join(parts)


def _how_to_report(id: str, max_summary_chars: int, supervised: bool) -> str:
    fields = (
        f'"status": "complete|partial|failed", "summary": "up to {max_summary_chars} characters", '
        '"confidence": "low|medium|high", "claims": {"question": "short answer"}, '
        '"findings": [{"observation": "", "location": {"path": "", "line": 1, "quote": "exact"}, '
        '"consequence": "", "unresolved": ""}]'
    )
    if supervised:
        return (
            f"End your last message with your report, as one line of JSON:\n{{{fields}}}\n"
            "Paths start from the root of the worktree, and each quote is checked against its file. "
            "State no test result: your supervisor runs the tests. Save no report in the worktree."
        )
    return (
        f"Report once, with JSON on the stdin of `garrison handoff submit {id} -`, or with Garrison's MCP tool:\n"
        f'{{{fields}, "tests": [{{"command": "", "passed": true}}]}}\n'
        'If you know how full your context is, add "context_fraction", from 0 to 1. '
        "Save no report in the worktree.\n"
        "A test result counts only if you ran it with `garrison gate run -- COMMAND` after your last edit.\n"
        "End your last message with the marker that you get back, alone on the last line."
    )


def refuse_if_long(brief: Brief, tokens: int, max_tokens: int) -> None:
    """Names the fewest parts whose removal brings it under the limit."""
    if tokens <= max_tokens:
        return
    parts = [*_parts(brief), ("the scope (name folders instead)", "\n".join(brief.scope))]
    to_move: list[str] = []
    excess = tokens - max_tokens
    for size, name in sorted(((estimate_tokens(text), name) for name, text in parts), key=lambda part: -part[0]):
        if excess > 0:
            to_move.append(f"{name} (about {size:,} tokens)")
            excess -= size
    raise UserError(
        f"The brief is an estimated {tokens:,} tokens, over the limit of {max_tokens:,}.",
        hint=f"Move {some(to_move)} into an artifact with `garrison artifact put`, and pass its id.",
    )


def flags(brief: Brief) -> Iterator[str]:
    """What looks pasted."""
    parts = list(_parts(brief))
    for what, pattern, enough, advice in (
        ("pasted conversation history", _SPEAKER, _PASTED_TURNS, "Give only what was decided."),
        ("a raw log", _LOG_LINE, _PASTED_LINES, "Store it with `garrison artifact put`, and pass its id."),
    ):
        counts = {name: len(pattern.findall(text)) for name, text in parts}
        # A paste may come as one item, or as an item for each line.
        if sum(counts.values()) >= enough:
            yield f"This looks like {what}: {some([name for name in counts if counts[name]])}. {advice}"


def as_toml(brief: Brief) -> str:
    # TOML reads JSON's strings, lists and switches, but wants DEL escaped.
    lines = (
        f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in structs.asdict(brief).items() if value
    )
    return "\n".join(lines).replace("\x7f", "\\u007f")


def _scope_entry(root: Path, entry: str) -> str:
    given, new = _MARKED_NEW.subn("", entry)
    path = places.inside(root, given, "The scope")
    if not os.path.exists(root / path):
        # Brackets are also how web frameworks name their routes.
        if re.search(r"[*?]" if new else r"[*?]|\[.*\]|\{.*,.*\}", path):
            raise UserError(f"The scope {path} has a wildcard.", hint="Name each file, or the folder that holds them.")
        if not new:
            raise UserError(
                f"The scope {path} does not exist.",
                hint=f'Paths start from {root}. If the agent is to make it, write "{path}{NEW}".',
            )
    return path + NEW * new


def _section(heading: str, items: Sequence[str]) -> str:
    return "\n- ".join([f"{heading}:", *(item.replace("\n", "\n  ") for item in items)]) if items else ""


def _parts(brief: Brief) -> Iterator[tuple[str, str]]:
    yield "the task", brief.task
    yield "output_format", brief.output_format
    for field in _LISTS:
        for index, text in enumerate(getattr(brief, field)):
            yield f"{field}[{index}] {clipped(one_line(text[:200]), 30)!r}", text
