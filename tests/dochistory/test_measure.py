import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garrison.base.markdown import Document
from garrison.diet.history.measure import Meter, Size


@pytest.mark.parametrize(
    ("data", "size"),
    [
        (b"", Size(0, 0, 0, 0, 0)),
        (b"# One\n\ntwo  three\n", Size(18, 3, 4, 4, 1)),
        (b"no line end", Size(11, 1, 3, 2, 0)),
        (b"# A\r\n\r\n#\r\n", Size(10, 3, 3, 2, 2)),
        (b"\xef\xbb\xbf# A\n", Size(7, 1, 2, 1, 1)),
        ("# Café\nolé\n".encode("latin-1"), Size(11, 2, 3, 2, 1)),
        ("# Café\nolé\n".encode("utf-16"), Size(24, 2, 3, 6, 1)),
        (b"---\na: b\n## c\n---\n## D", Size(22, 5, 8, 5, 1)),
        (b"\x89PNG\r\n\x1a\n\0\0", None),
    ],
)
def test_counts(data, size):
    assert Meter().measure(data) == size


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("#tag\n####### seven\n    # code\n   ### three", 1),
        ("```sh\n# comment\n```\n# After", 1),
        ("```\r\n# comment\r\n```\r\n# After\r\n", 1),
        ("````\n```\n# comment\n```\n````\n# After", 1),
        ("# Before\n```\n# never closed", 1),
        ("```inline``` code\n# After", 1),
        ("- ```sh\n  # comment\n  ```\n# After", 1),
        ("10. ```sh\n    # comment\n    ```\n# After", 1),
        ("<!--\n# old\n-->\n# After", 1),
        ("---\nname: deploy\n# comment\n---\n# Deploy", 1),
        ("---\n\n# Between rules\n\n---\n", 1),
    ],
)
def test_headings(text, headings):
    assert Meter().measure(text.encode()).headings == headings


LINES = ["# A", "## B #", "#", "#x", "   # C", "    # D", "text", "", "```", "```sh", "````", "```~", "~~~", "~~~ `x`"]
LINES += ["  ```", "    ```", "``` ", "```a`b", "<!--", "<!-- x -->", "<!-->", "-->"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=12), st.sampled_from(["\n", "\r\n"]))
def test_counts_are_the_markdown_parsers_whatever_was_measured_before(lines, line_end):
    meter = Meter()
    for start in range(len(lines)):
        data = line_end.join(lines[start:]).encode()
        size, parsed = meter.measure(data), Document(data)
        assert (size.lines, size.words, size.headings) == (len(parsed.lines), len(data.split()), len(parsed.sections))
