"""A move keeps the text, and every link leads where it did."""

import os
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from garrison.base.markdown import Document
from garrison.diet.moving.planning import Wish, diet
from garrison.diet.moving.splitting import Part, Split
from garrison.diet.outline import Outline
from tests.audit.planted import write

SKILL = ".claude/skills/deploys/SKILL.md"
UP = "../../../"


def move(repo, text, *sections):
    file = write(repo / "CLAUDE.md", text)
    diet(Wish(file, sections or ["Deploys"], vendors=["claude"]), repo, apply=True)
    return file.read_text(), (repo / SKILL).read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('[a](docs/a.md#x "T") ![b](./b.png)', f'[a]({UP}docs/a.md#x "T") ![b]({UP}b.png)'),
        (
            "[a](<my docs/a.md>) [b](my%20docs/) [c](c_(1).md?raw)",
            f"[a](<{UP}my%20docs/a.md>) [b]({UP}my%20docs/) [c]({UP}c_%281%29.md?raw)",
        ),
        ('[![a](a.svg)](b.md) <img src="c.png">', f'[![a]({UP}a.svg)]({UP}b.md) <img src="{UP}c.png">'),
        ("| a |\n|-|\n| [`b`](b.md) |", f"| a |\n|-|\n| [`b`]({UP}b.md) |"),
        ("[a](#style) [b](#deploys) [c](CLAUDE.md#deploys)", f"[a]({UP}CLAUDE.md#style) [b](#deploys) [c](#deploys)"),
        ("See @docs/a.md. Ask @team about @types/node.", f"See @{UP}docs/a.md. Ask @team about @types/node."),
        ("[a]: docs/a.md 'T'", f"[a]: {UP}docs/a.md 'T'"),
        ("[a](https://example.com/a) [b](/etc/hosts) [c](mailto:a@b.c) [d]() \\[e\\](e.md)", None),
        ("`[a](a.md)` ``b ` [c](c.md)`` <!-- [d](d.md) --> `@docs/a.md`", None),
        ("````md\n```\n## Not a heading\n[a](a.md) @docs/a.md\n```\n````", None),
        ("- Item\n\n  ~~~\n  # [a](a.md)\n  ~~~\n\nText\n\n    [b](b.md)", None),
    ],
)
def test_what_is_respelled_and_what_is_not(old, new, repo):
    write(repo / "docs/a.md", "A rule.")
    rest, skill = move(repo, f"## Deploys\n\n{old}\n\n## Style\n\n[a](docs/a.md)\n")
    assert skill.endswith(f"\n\n## Deploys\n\n{new or old}\n")
    assert rest == f"## Deploys\n\nSee the [deploys skill]({SKILL}).\n\n## Style\n\n[a](docs/a.md)\n"


def test_anchors_follow_what_moves_from_every_side(repo):
    readme = write(repo / "docs/a.md", "[a](../CLAUDE.md#roll-back) [b](../CLAUDE.md#steps-1) [c](#roll-back)\n")
    text = (
        "[a](#roll-back) [b](#steps) [c](#steps-1) [d](#spot) [e](#charts)\n\n"
        '## Deploys\n\n### Steps\n\n[f](#charts)\n\n### Roll `back`!\n\n<a id="spot"></a>Here.\n\n'
        "## Style\n\n### Steps\n\n## Helm\n\n### Charts\n\n[g](#steps-1)\n"
    )
    rest, skill = move(repo, text, "Deploys", "Helm")
    helm = ".claude/skills/helm/SKILL.md"
    assert rest.startswith(
        f"[a]({SKILL}#roll-back) [b]({SKILL}#steps) [c](#steps) [d]({SKILL}#spot) [e]({helm}#charts)\n"
    )
    assert "[f](../helm/SKILL.md#charts)" in skill
    assert f"[g]({UP}CLAUDE.md#steps)" in (repo / helm).read_text()
    assert readme.read_text() == f"[a](../{SKILL}#roll-back) [b](../CLAUDE.md#steps) [c](#roll-back)\n"


def test_definitions_and_footnotes_are_where_they_are_used(repo):
    text = (
        "[In][]\n\n## Deploys\n\n[x][out][^1]\n\n[in]: in.md\n\n"
        "## Style\n\n[OUT]: out.md\n[far]: far.md\n\n[^1]: See [far].\n\n    More.\n"
    )
    rest, skill = move(repo, text)
    assert rest == text.replace("[x][out][^1]", f"See the [deploys skill]({SKILL}).")
    assert skill.endswith(
        f"[OUT]: {UP}out.md\n\n[far]: {UP}far.md\n\n[^1]: See [far].\n\n    More.\n\n"
        f"## Deploys\n\n[x][out][^1]\n\n[in]: {UP}in.md\n"
    )


def test_front_matter_is_no_section_and_an_underlined_heading_ends_one(repo):
    rest, skill = move(repo, "---\n# Deploys\na: b\n---\n\nDeploys\n---\n\nShip.\n\nStyle\n---\n\nTabs.\n")
    assert rest.endswith(f"\nDeploys\n---\n\nSee the [deploys skill]({SKILL}).\n\nStyle\n---\n\nTabs.\n")
    assert skill.endswith("\n\nDeploys\n---\n\nShip.\n")


def destinations(text, path):
    """What each labelled link leads to, by another reader than ours."""
    inline = [child for token in MarkdownIt().parse(text) for child in token.children or ()]
    links = (
        (opening.attrs["href"], label.content) for opening, label in pairwise(inline) if opening.type == "link_open"
    )
    return {label: os.path.normpath(path.parent / unquote(href)) for href, label in links if label.startswith("L")}


BLOCKS = [
    "[L{n}](docs/{n}.md)",
    "- `code` [L{n}](<a b/{n}.md> 'title')\n  - *[L{n}x](../{n}.md)*",
    "> [L{n}](\n> {n}.md)",
    "[L{n}][one] and ` stray",
    "[L{n}][two]",
    "[one]: one{n}.md",
    "[two]:\n  <two {n}.md>",
    "```\n[L{n}](code.md)\n# Code\n```",
    "    [L{n}](indented.md)",
    "<!-- [L{n}](hidden.md)\n\n## Hidden -->",
    "## Part {n}\n\nText {n}.",
    "### Detail {n}\n\nText {n}.",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(BLOCKS), max_size=12), st.integers(0, 12), st.sampled_from(["\n", "\r\n"]))
def test_any_mix_of_blocks_keeps_its_links_and_its_lines(blocks, place, newline):
    blocks.insert(place, "## Deploys\n\nShip.")
    text = "\n\n".join(block.format(n=n) for n, block in enumerate(blocks)) + "\n"
    document, file, copy = Document(text.replace("\n", newline).encode()), Path("/a/b/A.md"), Path("/a/b/c/d/SKILL.md")
    section = next(each for each in Outline(document.text()).sections if each.title == "Deploys")
    split = Split(document, file, [file.parent], [Part("deploys", [section], [], [copy])])
    rest, skill = split.remainder(), split.skill(0, 0)
    assert destinations(rest.text(), file) | destinations("\n".join(skill), copy) == destinations(text, file)
    assert {line for line in text.split("\n") if ".md" not in line or "code.md" in line} <= {*rest.lines, *skill, ""}
    assert rest.encoded().count(newline.encode()) == len(rest.lines)
