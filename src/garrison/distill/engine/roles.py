"""What a line is, judged from that line alone."""

import re
from enum import Enum, auto
from typing import NamedTuple

from garrison.distill.engine import vocabulary as words
from garrison.distill.engine.lines import clip
from garrison.distill.engine.profiles import PROFILES
from garrison.distill.engine.vocabulary import whole


class Role(Enum):
    BLANK = auto()  # or a rule, or chatter
    PASS = auto()
    OPENER = auto()  # a test starts
    TALLY = auto()
    TITLE = auto()  # a test failed
    ERROR = auto()  # a diagnostic or a log line at that level
    MESSAGE = auto()  # an exception, an assertion, what was expected
    COMPLAINT = auto()  # has a word for trouble, which may mean nothing
    WARNING = auto()
    NOTE = auto()
    FRAME = auto()
    SOURCE = auto()
    PLAIN = auto()


class Reading(NamedTuple):
    role: Role
    # The line without the time or the label that a runner put before it, and without its indentation.
    body: str
    indent: int
    # The file and line that it names.
    location: str | None
    # Whether that file is the runtime's or a library's.
    foreign: bool


def _pattern(field: str, *general: str) -> re.Pattern[str]:
    particular = (pattern for profile in PROFILES.values() for pattern in getattr(profile, field))
    return re.compile("|".join((*general, *particular)))


_MIN_RULE_LENGTH = 20
# The patterns are slow on a long line, and its ends and its first word for failure say as much.
_JUDGED_BYTES = 400
_GUTTER = re.compile(
    r"(?:[\w.-]+[-_]\d+ +\| |#\d+ \d+\.\d+ |==\d+== ?|@?[\w/-]+:(?:test|build|lint)\w*: "
    r"|\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]? )*"
)
# A bar down the side of a report, which is not the bar beside quoted source.
_MARGIN = re.compile(r'^( *)(?:│|\|(?= +(?:File "|Traceback |[\w.]+(?:Error|Exception|Group)\b)))')
_FILE = r"(?<![\w./@+\\-])(?:[A-Z]:)?[\w./@+\\-]++(?<=\w)"
_LOCATION = re.compile(
    r"^\d+:\d+(?=\s)|\bnode:[\w/]+:\d+|"
    rf"(?P<file>{_FILE})(?::\d+(?::\d+)?\b|\(\d+(?:, ?\d+)?\)|\"?[,:]? (?:on )?line \d+)"
)
_FILE_NAME = re.compile(r"(?:\.[A-Za-z]\w{0,7}|[Mm]akefile|Dockerfile|/[A-Za-z][\w-]*)$")
_NETWORK_ADDRESS = re.compile(r"//[^/]|[^/]*\.(?:com|org|net|io|local|internal)$")
_FOREIGN = re.compile(
    r"site-packages|dist-packages|node_modules|\bnode:|\(internal/|/usr/(?:local/)?(?:lib|include|share|src/(?!app))"
    r"|/lib/(?:python|ruby|perl|gcc|jvm)|<frozen |<internal:|/gems/|/vendor/|/rustc/|\.cargo/|\.rustup/|/pkg/mod/"
    r"|(?:/go[\w.-]*|/libexec|toolchain@[^/]+)/src/(?:runtime|testing|reflect|sync|net|os|time|internal)/"
    r"|/lib/std/|sysdeps/|libsanitizer|\.\./csu/"
    r"|(?:^|\bat )(?:[\w.]+/)?"
    r"(?:javax?|jdk|sun|kotlin|scala|junit|System|org\.(?:junit|gradle|apache|springframework))\."
)
_FRAME = re.compile(
    r"(?:at|by|from|in call from|❯|#\d+|-->|File) |# \S+:\d+:in |[\w.$/<>]+\((?:\w+\.\w+:\d+|Native Method)\)$"  # noqa: RUF001
    r"|\S+:\d+(?::\d+)?(?::| \+0x\w+|: in \S+)?$"
)

_GUTTERED_SOURCE = re.compile(r"\s*+[>!]? *+\d*+ *+[|│](?:\s|$)")
_CODE = re.compile(
    r"(?:>|\s)\s+(?:(?:def|class|raise|except|assert|return|if|elif|with|for|throw|const|let|import)\s|self\.|@\w)"
)
_NOTHING = _pattern("chatter", r"[\W_]*+$", r"\s*+\d+ *[|│]$")
_NOTE = _pattern("notes")
_TIMING = r"(?>(?: ++[\[(]?+[\d. ]++(?>%|sec|m?s|)[\])]?+){0,3})$"
_PASS = _pattern(
    "passes",
    rf"\s*(?:[{words.PASS_GLYPHS}]|ok\b|PASS(?:ED)?\b(?! *\]? +\d+ test)|[\[(](?i:pass|ok)[\])])",
    rf"(?:\S+::.*? (?:PASSED|SKIPPED|XFAIL)|.*?\.\.\. ?(?i:ok|passed|ignored|skipped))(?: \(.*\)| '.*')?{_TIMING}",
    r"\S+:\d+: (?:SUCCESS|PASSED):",
)
# This may also be the end of a message, so it counts only on a line that is nothing else.
_ENDS_WELL = re.compile(rf"(?<!\d)\s(?:PASSED|SKIPPED|OK|\[OK\]|\| PASS \||[{words.PASS_GLYPHS}]){_TIMING}")
_OPENER = _pattern("openers")
_TITLE = _pattern(
    "titles",
    rf"\s*(?:[{words.FAILURE_GLYPHS}] |(?:[-=]+ |\[[^\]]*\] )*[\[(]? *(?:FAIL(?:ED|URE)?\b|fail[\])]))",
    r"\s*\d+\) \S",
    r"(?:\[[^\]]*\] )*ERROR:? \S+(?:::\S| \([\w.]+\))",
    rf".*?\s[\[(]?(?:FAIL(?:ED)?(?: - \d+)?|ERROR|(?i:not (?:ok|passed)))(?:[\])!]*| \|){_TIMING}",
)
_COUNTED = r"(?:pass(?:ed|ing|es)?|fail(?:ed|ing|ures?|s)?|errors?|warnings?|problems?|tests?|examples?|specs?|issues?)"
_TALLY = re.compile(
    rf"(?<![\w.:=#/-])\d+ (?:\w+ )?{_COUNTED}(?![\w/-]|\.\w)"
    rf"|(?<![\w/.-]){_COUNTED}(?: run)?(?:[:=] *| +)\d+ *(?:[,;)|]|$)",
    re.IGNORECASE,
)
_ERROR = _pattern("errors")
_MESSAGE = _pattern(
    "messages",
    r"[\s#|]*(?i:expected|received|actual|got|want(?:ed)?|caused by|(?:error )?message|which is)\b.{0,30}:",
    r"[\s#|]*(?:Traceback \(|Exception in |Assertion|assertion |Failure/Error|Failed asserting|Expected |expected )",
    r"[\s#|]*(?:\S+ ){0,2}[\w.:$\\]*(?:Error|Exception|Failure)(?: \[\w+\])?(?::|$)",
    r".*?(?:panicked at|Assertion .* failed|Segmentation fault|core dumped)",
)


def _level(name: str, spaced: str, *others: str) -> str:
    """A level is shouted, or is set off as a label: by a colon, brackets, columns or a code, or as a field."""
    any_case = f"(?i:{spaced})"
    forms = (
        whole(spaced.upper()),
        rf"(?<![\w/.$-]){any_case}(?: ?:(?!:)|!|\[\w+\]| [A-Z]*\d+(?: \[[\w-]+\])?:)",
        rf"[\[(<]{any_case} *[\])>]",
        rf"(?:^(?:npm |yarn |\d+:\d+ +)|(?i:level|severity|lvl)\"?[=:] ?\"?){any_case}\b",
        *others,
    )
    return f"(?P<{name}>{'|'.join(forms)})"


_LEVEL = re.compile(
    "|".join(
        (
            _level("ERROR", words.ERROR_LEVELS, words.UNSPACED_ERRORS, r"^(?:error|Error) ", r'"level":[56]0\b'),
            _level("WARNING", words.WARNING_LEVELS, words.UNSPACED_WARNINGS, r"\wWarning:", "^⚠"),
            _level("NOTE", words.QUIET_LEVELS),
        )
    )
)
_NONE_FAILED = re.compile(r"(?i)\b(?:0|no|without) (?:errors?|fail\w+)|\b(?:errors?|fail\w+)\"?[:=] ?(?:0|null|nil)\b")


def read(text: str) -> Reading:
    gutter = _GUTTER.match(text)
    line = _MARGIN.sub(r"\1 ", text[gutter.end() if gutter else 0 :]).rstrip()
    body = line.lstrip()
    location = _location(body)
    judged = clip(line, _JUDGED_BYTES)
    role = _role(judged, judged.lstrip(), location)
    if role in (Role.SOURCE, Role.PASS):
        location = None
    foreign = bool((location or role is Role.FRAME or body.startswith("/")) and _FOREIGN.search(body[:300]))
    return Reading(role, body, len(line[: len(line) - len(body)].expandtabs()), location, foreign)


def opened_test(body: str) -> str:
    return _OPENER.sub("", body, count=1)


def is_rule(body: str) -> bool:
    return len(body) >= _MIN_RULE_LENGTH and not body.strip("-=*─━")


def tells_of_failure(body: str) -> bool:
    return bool(words.FAILURE_WORD.search(_NONE_FAILED.sub("", body)))


def _location(body: str) -> str | None:
    for found in _LOCATION.finditer(body):
        file = found["file"]
        if file is None or (_FILE_NAME.search(file) and not _NETWORK_ADDRESS.match(file)):
            return found[0]
    return None


def _role(line: str, body: str, location: str | None) -> Role:
    if _NOTHING.match(line):
        return Role.BLANK
    if _GUTTERED_SOURCE.match(line):
        return Role.SOURCE
    if _NOTE.match(line):
        return Role.NOTE
    if _OPENER.match(line):
        return Role.OPENER
    if _CODE.match(line):
        return Role.SOURCE
    is_title = _TITLE.match(line)
    if not is_title and _PASS.match(line):
        return Role.PASS
    if _ERROR.match(line):
        return Role.ERROR
    if _MESSAGE.match(line) and not is_title:
        return Role.MESSAGE
    if not location and "::" not in body and _TALLY.search(body):
        return Role.TALLY
    if is_title:
        return Role.TITLE
    if _FRAME.match(body) and (location or "(" in body):
        return Role.FRAME
    # The first level in a line is its own; a later one is quoted.
    if level := _LEVEL.search(body):
        return Role[str(level.lastgroup)]
    if tells_of_failure(body) or words.COMPLAINT.search(body):
        return Role.COMPLAINT
    return Role.PASS if not location and _ENDS_WELL.search(line) else Role.PLAIN
