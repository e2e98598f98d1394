"""Tells a finite, noisy command from everything else. In doubt the answer is no, which changes nothing."""

import re

from garrison.guard.distilling import catalogue as known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

_MAX_CHARACTERS = 4_000
_SUBSTITUTION = r"\$\([^()'\"`<>\n]*+\)"
_QUOTED = rf'"(?>(?:[^"\\`$]|\\.|{_SUBSTITUTION}|\$(?!\())*)"'
_WORD = rf"""(?>(?:[^\s'"\\;&|()<>`$]|\\.|'[^']*+'|{_QUOTED}|{_SUBSTITUTION}|\$(?![('"]))+)"""
# What is missing here is left alone: pipes, redirects, here-documents, background jobs and backticks.
_TOKEN = rf"(?:[ \t]+|\\\n|#[^\n]*|2>&1|< ?/dev/null)|(?P<end>&&|\|\||[;\n()])|(?P<word>{_WORD})|(?P<other>.)"


def is_noisy(script: str, also: "Sequence[str]" = (), never: "Sequence[str]" = ()) -> bool:
    """Is all that `script` prints from noisy commands? `also` and `never` are the user's command prefixes."""
    extra, excepted = ([words for text in texts for words in _commands(text)[:1]] for texts in (also, never))
    verdicts = [_judge(words, extra, excepted) for words in _commands(script)]
    return True in verdicts and False not in verdicts


def _commands(script: str) -> list[list[str]]:
    """The words of each simple command, less their quotes. None at all if the script is more than a list of those."""
    if len(script) > _MAX_CHARACTERS:
        return []
    commands: list[list[str]] = [[]]
    for token in re.finditer(_TOKEN, script, re.DOTALL):
        if token["other"] or (token["end"] == "(" and commands[-1]):
            return []
        if token["end"]:
            commands.append([])
        elif token["word"]:
            commands[-1].append(re.sub(r"['\"\\]", "", token["word"]))
    return [words for words in commands if words]


def _judge(words: list[str], extra: list[list[str]], excepted: list[list[str]]) -> bool | None:
    """None for a command that prints next to nothing."""
    layers = [words]
    while layers[-1] and (inner := _launched(layers[-1])) is not None:
        layers.append(inner)
    if any(_starts_with(layer, prefix) for layer in layers for prefix in excepted):
        return False
    for layer in layers:
        for prefix in extra:
            if _starts_with(layer, prefix):
                return not _is_untouched("", layer[len(prefix) :])
    if not layers[-1]:
        return None if all("=" in word for word in words) else False
    program, arguments = _name(layers[-1][0]), layers[-1][1:]
    if _is_silent(program, arguments):
        return None
    return _is_known(program, arguments) and not _is_untouched(program, arguments)


def _is_untouched(program: str, arguments: list[str]) -> bool:
    """Do its arguments make it endless, or ask for something to read?"""
    words = [word for word in arguments if not word.endswith("=false")]
    if program in known.CLUSTERING:
        words += [f"-{letter}" for word in words if re.fullmatch(r"-[a-z]+", word) for letter in word[1:]]
    if _has_any(words, known.UNTOUCHED_OPTIONS.union(known.UNTOUCHED_WITH.get(program, ()))):
        return True
    return any(word.startswith(known.UNTOUCHED_STARTS) or word.rpartition("=")[2] == "json" for word in words)


def _launched(words: list[str]) -> list[str] | None:
    """The command that this one only starts."""
    if re.match(r"\w+=", words[0]):
        return words[1:]
    program = _name(words[0])
    for length in (3, 2, 1):
        if (valued := known.LAUNCHERS.get((program, *words[1:length]))) is not None:
            rest = _from_first_operand(words[length:], valued)
            return rest[1:] if program == "timeout" else rest
    if program in known.DELEGATORS:
        rest = _from_first_operand(words[1:], known.VALUED_OPTIONS)
        if rest and (rest[0] in known.PROGRAMS or rest[0] in known.SUBCOMMANDS):
            return rest
    return None


def _is_silent(program: str, arguments: list[str]) -> bool:
    if program == "echo":
        # A heading or an exit code, and not a value that the agent wants to see.
        return not any(re.search(r"\$(?!\?)|\*", word) for word in arguments)
    if program in ("set", "export"):
        return arguments not in ([], ["-p"], ["-o"])
    return program in known.SILENT or (program == "git" and arguments[:1] == ["add"])


def _is_known(program: str, arguments: list[str]) -> bool:
    if program in known.PROGRAMS or _has_any(arguments, known.OPTIONS.get(program, ())):
        return True
    operands = []
    while arguments := _from_first_operand(arguments, known.VALUED_OPTIONS):
        operand, *arguments = arguments
        if "=" not in operand and not operand.isdigit():
            operands.append(operand)
    if not operands:
        return program in known.BUILD_BY_DEFAULT
    if operands[0] in known.SUBCOMMANDS.get(program, ()):
        return True
    if program in known.SCRIPT_RUNNERS:
        return any(map(_is_finite, operands[1:2] if operands[0] in ("run", "run-script") else operands[:1]))
    return program in known.BUILDERS and all(map(_is_finite, operands))


def _is_finite(target: str) -> bool:
    """By the words in a name such as `test:unit`, `run-tests` or `integrationTest`. In sbt, `~test` watches."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+", target.removeprefix("run"))}
    return bool(words & known.FINITE_TARGETS) and not words & known.ENDLESS_TARGETS and "~" not in target


def _from_first_operand(words: list[str], valued: "Collection[str]") -> list[str]:
    while words and words[0].startswith(("-", "+")):
        words = words[2 if words[0] in valued else 1 :]
    return words


def _has_any(arguments: list[str], options: "Collection[str]") -> bool:
    return any(word.partition("=")[0] in options for word in arguments)


def _starts_with(words: list[str], prefix: list[str]) -> bool:
    if not words or words[1 : len(prefix)] != prefix[1:]:
        return False
    return prefix[0] == _name(words[0]) or f"/{words[0]}".endswith(f"/{prefix[0].removeprefix('./')}")


def _name(program: str) -> str:
    name = program.rpartition("/")[2]
    return "python" if name.rstrip("0123456789.") == "python" else name
