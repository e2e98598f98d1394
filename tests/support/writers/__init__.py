"""Write each vendor's files as its CLI would, through one interface, with SECRET in every private field."""

from tests.support.writers.base import SECRET, Writer
from tests.support.writers.claude import Claude
from tests.support.writers.codex import Codex
from tests.support.writers.deepseek import DeepSeek
from tests.support.writers.gemini import Gemini
from tests.support.writers.opencode import OpenCode
from tests.support.writers.vibe import Vibe

WRITERS = (Claude, Codex, Gemini, Vibe, DeepSeek, OpenCode)

__all__ = ["SECRET", "WRITERS", "Claude", "Codex", "DeepSeek", "Gemini", "OpenCode", "Vibe", "Writer"]
