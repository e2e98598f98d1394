"""What the libraries' parsers would crash on, or take minutes over."""

import json

import pytest

from garrison.base.syntax import MAX_DEPTH, BadSyntaxError, blank_comments, parse_toml, yaml_nodes, yaml_value

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "[[ {} ]]", "t = {{x = 1, {} = 1}}"])
@pytest.mark.parametrize("part", ["a", '"a.\\"" ', " 'a'"])
def test_a_toml_key_has_a_limit_of_parts(form, part):
    assert parse_toml(form.format(".".join([part] * MAX_DEPTH)))
    with pytest.raises(BadSyntaxError, match="over 100 parts") as caught:
        parse_toml("# A comment.\n" + form.format(".".join([part] * (MAX_DEPTH + 1))))
    assert caught.value.lineno == 2


def test_toml_that_is_nested_too_deeply_is_refused():
    with pytest.raises(BadSyntaxError, match="nested too deeply"):
        parse_toml("a = " + "[" * 5000)


PAST_A_LIMIT = {
    "brackets": ("a: " + "[" * 101, "nested too deeply"),
    "blocks": ("- " * 1000, "nested too deeply"),
    "aliases of aliases": (LAUGHS, "over 200,000 values"),
    "an anchor within itself": ("&a [*a]", "over 200,000 values"),
    "size": ("#" * (2**20 + 1), "over 1 MiB"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_yaml_past_a_limit_is_refused(case):
    source, reason = PAST_A_LIMIT[case]
    with pytest.raises(BadSyntaxError, match=reason):
        yaml_nodes(source)


@pytest.mark.parametrize(
    "source",
    ["%YAML 1.9\n---\nsecret: 1", 'secret: !!int ""', "a: !!timestamp secret", 'secret: "\\U0011ffff"', "[secret"],
)
def test_bad_yaml_has_one_error_that_quotes_nothing(source):
    with pytest.raises(BadSyntaxError) as caught:
        yaml_value(source)
    assert (str(caught.value), caught.value.__cause__) == ("", None)


def test_yaml_keeps_its_aliases_and_takes_further_tags():
    source = "a: &a {x: 1}\nb: {<<: *a, y: !loud yes}\n"
    assert yaml_value(source, {"!loud": str.upper}) == {"a": {"x": 1}, "b": {"x": 1, "y": "YES"}}
    with pytest.raises(BadSyntaxError):
        yaml_value("!loud yes")


def test_what_is_blanked_of_json_moves_nothing_else():
    source = '{"a": "/* // \\" ,}", // one\r\n/* two\n*/ "b": [1, /**/],}'
    blanked = blank_comments(source, last_commas=True)
    assert json.loads(blanked) == {"a": '/* // " ,}', "b": [1]}
    assert (blanked.index('"b"'), blanked.splitlines()[2].index('"b"')) == (source.index('"b"'), 3)
