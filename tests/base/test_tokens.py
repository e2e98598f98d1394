import pytest

from garrison.base.tokens import estimate_tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", 0),
        ("Previews ignore the visitor's language.", 10),
        ("x" * 4_000, 1_000),
        ("f(a[0], b)", 8),
        ("缓存忽略了语言", 7),
        ("Привет", 3),
    ],
    ids=["empty", "prose", "one word", "code", "chinese", "russian"],
)
def test_code_and_other_scripts_cost_more_per_character_than_prose(text, tokens):
    assert estimate_tokens(text) == tokens
