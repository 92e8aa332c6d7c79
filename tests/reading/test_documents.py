import json

import pytest

from sealboard.reading.documents import read_json
from sealboard.reading.source import MIB, Limits, Source
from sealboard.reading.yamlfile import read_yaml
from tests.reading.saving import ENCODINGS, refusal

RECORDS = [{"id": "é#1", "answer": [1, {"why": '"[\\'}]}, {"id": "007", "answer": None}]


def from_json(text, **limits):
    return read_json(Source("run", text.encode(), Limits(**limits)))


def from_yaml(text):
    return read_yaml(Source("run", text.encode()))


@pytest.mark.parametrize("form", ENCODINGS)
def test_json_and_json_lines_read_the_same_however_they_are_encoded(form):
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
    for text in (lines, json.dumps(RECORDS, ensure_ascii=False) + "\n"):
        assert read_json(Source("run", ENCODINGS[form](text))).data == RECORDS


def test_escaped_accents_are_composed_and_half_characters_replaced():
    assert from_json(r'{"e\u0301": ["e\u0301", "\ud83d"]}').data == {"é": ["é", "\ufffd"]}


def test_an_accent_does_not_join_the_letter_of_an_escape():
    assert from_json('["\\n\u0303", "n\u0303"]').data == ["\n\u0303", "ñ"]


def test_json_lines_know_their_lines():
    assert from_json('{"a": 1}\n// A 5" note\n# A note\n{"a": 2}\n').lines == [1, 4]
    assert not from_json('[\n{"a": 1},\n{"a": 2}]').lines


def test_a_key_may_repeat_only_with_the_same_value():
    assert list(from_json('{"a": 3, "a": 3.0, "b": [{}], "b": [{}]}').data) == ["a", "b"]
    message = refusal(from_json, '[{\n"a": 1,\n"b": 1,\n"a": 2}]')
    assert "keys 1, 3: the same key appears twice with different values ('a')" in message
    assert "keys 1, 2: the same key" in refusal(from_json, '{"a": 1, "a": true}')
    assert "line 2: the same key" in refusal(from_json, '{"a": 1}\n{"a": 1, "a": 2}')
    assert "the same key" in refusal(from_json, r'{"\u00e9": 1, "e\u0301": 2}')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1,\n"b": "some', "line 2: the JSON is cut off"),
        ('{"a": [1, 2', "the JSON is cut off"),
        ('{"a": 1}\n{"a": tr', "line 2: the JSON is cut off"),
        ("{'a': 1}", "Python's notation"),
        ('{"a": 1,\n}', "a comma follows the last entry"),
        ('{"a": 1}\n{"a": 2\n{"a": 3}\n{"a" 4}\n{"a": 5}', "lines 2, 4: this is not valid JSON"),
        ("[" + "9" * 5000 + "]", "not valid JSON"),
        ("# Nothing\n", "empty"),
    ],
)
def test_bad_json_is_named(text, message):
    assert message in refusal(from_json, text)


@pytest.mark.parametrize("read", [from_json, from_yaml])
def test_nesting_may_reach_64_levels(read):
    assert read("[" * 64 + "]" * 64).data
    for depth in (65, 100_000):
        assert "the limit of nesting is 64" in refusal(read, "[" * depth + "]" * depth)


@pytest.mark.parametrize(
    "opening", ['# "\n[', '{} # "\n[', '["a\n#", ', f'{{}}\n#{" " * MIB}"\n['], ids=len
)
def test_a_quote_in_a_comment_cannot_hide_nesting(opening):
    assert refusal(from_json, opening + "[" * 100 + "]" * 101)


def test_brackets_in_strings_are_not_nesting_even_across_pieces():
    replies = ['\\"[' * 100_000] * 5
    assert from_json(json.dumps(replies), depth=1).data == replies


def test_json_may_be_one_long_line_but_a_reply_or_a_record_may_not():
    assert len(from_json(json.dumps(["x" * MIB] * 2)).data) == 2
    assert "the limit is 1 MiB" in refusal(from_json, json.dumps(["x" * (MIB + 1)]))
    assert "line 2: a line" in refusal(from_json, "[1]\n[1, 2, 3, 4, 5]\n", line_bytes=10)


def test_yaml_scalars_stay_text_and_know_their_lines():
    document = from_yaml('a: no\nb:\n  - 1.10\n  - c: 2025-01-31\nd: ""\ne:\nf: null\ng: "null"\n')
    assert document.data == {
        "a": "no",
        "b": ["1.10", {"c": "2025-01-31"}],
        "d": "",
        "e": None,
        "f": None,
        "g": "null",
    }
    assert [document.line(path) for path in (["b"], ["b", 1, "c"], ["d", "absent"])] == [2, 4, 5]
    assert from_yaml("").data is from_yaml("# Nothing\n").data is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3\n", "lines 1, 3: the same key appears twice"),
        ("a: &x [1]\nb: *x\n", "line 2: YAML aliases are not allowed"),
        ("a: !!python/name:os.system\n", "line 1: YAML tags are not allowed"),
        ("a: 1\n---\nb: 2\n", "several YAML documents"),
        ("[a]: 1\n", "line 1: a key is a list"),
        ("a: 1\nb: c: d\n", "line 2: this is not valid YAML"),
        ("a:\n\tb: 1\n", "Indent with spaces"),
        ("a: 1\nb:\u00a02\nc: 3\n", "Replace the no-break space"),
        ("a:\u00a01\nb: 2\n", "line 1: this is not valid YAML"),
        ("a: \x07\n", "control character"),
        ("#" * (MIB + 1), "the limit for a YAML file is 1 MiB"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_yaml_is_named(text, message):
    assert message in refusal(from_yaml, text)
