"""The simple commands in a shell script, and the folder that each runs in, as far as can be told without running it."""

import os
import re
from collections.abc import Iterator

from garrison.base.roots import find_root
from garrison.base.text import encodable

MAX_SCRIPT_CHARS = 100_000
# Stands in a word for what only the running shell knows.
UNKNOWN = "\0"

_MAX_DEPTH = 20
# A script can lengthen a path without end, and double it with each `cd $PWD$PWD`.
_MAX_PATH_CHARS, _MAX_PATH_DEPTH = 4096, 100
# A script that is given to `eval` or `sh -c` is read a second time, so fewer of those may nest.
_REREAD_DEPTH = 7
_TOKEN = r"""(?sx)
    (?P<blank>[ \t\r]+|\\\n)
  | (?P<heredoc><<-?(?!<))
  | (?P<redirect>&>>?|<<<|[<>][>&|]?)
  | (?P<end>[;&|\n()]+?)
  | '(?P<single>[^']*)'?
  | (?P<double>")
  | (?P<plain>[^ \t\r\n;&|()<>'"\\$`]+)
"""
_EXPANSION = r"(?s)\\(?P<escaped>.?)|(?P<run>\$\(|`)|\$(?:(?P<name>\w+)|\{(?P<braced>[^}]*)\}?|[@*?#!$])|\$"
# Words that come before a command's name, each with those of its options that take a value.
_BEFORE_NAME = {
    **dict.fromkeys(("!", "{", "if", "then", "else", "elif", "while", "until", "do"), ()),
    **dict.fromkeys(("command", "builtin", "exec", "time", "nohup", "rtk"), ()),
    "env": ("-u",),
    "nice": ("-n",),
    "sudo": ("-u", "-g"),
    "timeout": ("-k", "-s"),
    "xargs": ("-I", "-n", "-P", "-d", "-L"),
}
_SHELLS = ("sh", "bash", "dash", "zsh")

Command = tuple[list[str], str]


def commands(script: str, folder: str, depth: int = 0) -> list[Command]:
    """Each command's words, from its name on, with its folder. A folder that cannot be told holds UNKNOWN."""
    # JSON can carry half a character, which no path can hold.
    reader = _Reader(encodable(script[:MAX_SCRIPT_CHARS]), depth)
    reader.read(folder)
    return reader.found


def resolve(folder: str, path: str) -> str:
    joined = os.path.join(folder, path)
    if UNKNOWN in joined or len(joined) > _MAX_PATH_CHARS or joined.count("/") > _MAX_PATH_DEPTH:
        return UNKNOWN
    return os.path.normpath(joined)


class _Reader:
    def __init__(self, script: str, depth: int) -> None:
        self._script, self._at, self._depth = script, 0, depth
        self._token, self._expansion = re.compile(_TOKEN), re.compile(_EXPANSION)
        self._heredocs: list[str] = []
        self.found: list[Command] = []

    def read(self, folder: str, closer: str = "") -> None:
        """To the end of the script, or of a subshell."""
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            self._at = len(self._script)
        words: list[str] = []
        before = [folder]
        while self._at < len(self._script):
            token = self._token.match(self._script, self._at)
            kind = token.lastgroup if token else None
            if closer and self._script[self._at] == closer:
                self._at += 1
                break
            if self._script[self._at] == "#":
                self._skip(r"[^\n]*")
            elif token and kind in ("blank", "heredoc", "redirect", "end"):
                self._at = token.end()
                if kind == "end":
                    folder, words = self._run(words, folder, before), []
                    if token[0] == "(":
                        self.read(folder, ")")
                    elif token[0] == "\n":
                        self._skip_heredocs()
                elif kind != "blank":
                    self._skip(r"[ \t]*")
                    target = self._word(folder, closer)
                    self._heredocs += [target] if kind == "heredoc" else []
            elif not self._skip(r"\d+(?=[<>])"):
                words.append(self._word(folder, closer))
        self._run(words, folder, before)
        self._depth -= 1

    def _word(self, folder: str, closer: str) -> str:
        parts = [os.path.expanduser("~")] if self._skip(r"~(?=[/\s;&|)]|$)") else []
        while self._at < len(self._script) and self._script[self._at] != closer:
            token = self._token.match(self._script, self._at)
            if token is None:
                parts.append(self._expand(folder))
            elif token.lastgroup in ("single", "plain", "double"):
                self._at = token.end()
                parts += self._quoted(folder) if token["double"] else [token[token.lastgroup]]
            else:
                break
        return "".join(parts)

    def _quoted(self, folder: str) -> Iterator[str]:
        while self._at < len(self._script) and not self._skip('"'):
            yield self._skip(r'[^"\\$`]+') or self._expand(folder)

    def _expand(self, folder: str) -> str:
        match = self._expansion.match(self._script, self._at)
        assert match
        self._at, known = match.end(), len(self.found)
        if match["run"]:
            self.read(folder, "`" if match[0] == "`" else ")")
            inner = [words for words, _ in self.found[known:]]
            if inner == [["git", "rev-parse", "--show-toplevel"]] and UNKNOWN not in folder:
                return (find_root(os.path.realpath(folder)) or [UNKNOWN])[0]
            return folder if inner == [["pwd"]] else UNKNOWN
        if match["escaped"] is not None:
            return match["escaped"]
        return {"HOME": os.path.expanduser("~"), "PWD": folder}.get(match["name"] or match["braced"], UNKNOWN)

    def _run(self, words: list[str], folder: str, before: list[str]) -> str:
        """Note a command, and return the folder that it leaves the shell in. `before` holds the earlier ones."""
        name, *arguments = _from_name(words) or [""]
        name = os.path.basename(name)
        if name == "popd" or (name, arguments) == ("cd", ["-"]):
            return before.pop() if before else UNKNOWN
        if name in ("cd", "pushd"):
            before.append(folder)
            return resolve(folder, next((a for a in arguments if not a.startswith("-")), os.path.expanduser("~")))
        if name == "eval":
            self.found += commands(" ".join(arguments), folder, self._depth + _REREAD_DEPTH)
        elif name in _SHELLS and (flags := [n for n, a in enumerate(arguments) if re.fullmatch(r"-(?=.*c)[a-z]+", a)]):
            self.found += commands("".join(arguments[flags[0] + 1 :][:1]), folder, self._depth + _REREAD_DEPTH)
        elif name:
            self.found.append(([name, *arguments], folder))
        return folder

    def _skip_heredocs(self) -> None:
        for end in self._heredocs:
            while (line := self._skip(r".*\n?")) and line.lstrip("\t").removesuffix("\n") != end:
                pass
        self._heredocs = []

    def _skip(self, pattern: str) -> str:
        match = re.compile(pattern).match(self._script, self._at)
        self._at = match.end() if match else self._at
        return match[0] if match else ""


def _from_name(words: list[str]) -> list[str]:
    """Without the assignments, keywords and wrappers in front."""
    at, takes_value = 0, None
    while at < len(words):
        word = words[at]
        if word in _BEFORE_NAME:
            takes_value = _BEFORE_NAME[word]
        elif takes_value is not None and word.startswith(("-", *"0123456789")):
            at += word in takes_value
        elif not re.match(r"\w+=", word):
            break
        at += 1
    # What xargs adds cannot be told.
    return [*words[at:], UNKNOWN] if "xargs" in words[:at] and words[at:] else words[at:]
