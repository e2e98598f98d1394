"""The manual's pages, parsed."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def blocks(page, *languages):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info in languages]


def commands(page):
    """The `garrison` lines of its shell blocks, and of the terminal sessions that it shows."""
    found = []
    for token in tokens(page):
        if token.type == "fence":
            found += re.findall(rf"^{'' if token.info == 'sh' else '[$] '}(garrison\b.*)", token.content, re.MULTILINE)
    return [re.sub(r" +# .*", "", line) for line in found]
