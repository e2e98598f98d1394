import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.base import quick_json

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES, st.booleans(), st.sampled_from([(", ", ": "), (",", ":")]))
def test_it_does_what_json_does_without_it(monkeypatch, value, ensure_ascii, separators):
    text = json.dumps(value, ensure_ascii=ensure_ascii, separators=separators)
    expected = repr(json.loads(text))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "json", None)
        assert quick_json.dumps(value, ensure_ascii=ensure_ascii, separators=separators) == text
        assert repr(quick_json.loads(f"{text}\n")) == expected
        assert quick_json.loads('["é"]'.encode()) == ["é"]


@pytest.mark.parametrize("text", ["", "{", "1 2", '"\n"', "[1,]", "nul"])
def test_bad_text_raises_what_json_raises(text):
    with pytest.raises(json.JSONDecodeError):
        quick_json.loads(text)


def test_it_falls_back_on_json(monkeypatch):
    with pytest.raises(TypeError, match="not JSON serializable"):
        quick_json.dumps(object())
    monkeypatch.setitem(sys.modules, "_json", None)
    assert quick_json.dumps(quick_json.loads(" [1]")) == "[1]"
