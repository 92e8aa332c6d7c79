"""Reading what a program gives."""

import math

import pytest

from sealboard.tasks.program.environment import missing_names
from sealboard.tasks.program.running import command_words
from sealboard.tasks.program.scores import (
    as_number,
    compute,
    item_values,
    look_up,
    metric_name,
    read_scores,
)
from tests.tasks.driver import refusal


@pytest.mark.parametrize(
    ("written", "printed", "expected"),
    [
        ({"scores.json": b'{"a": {"b": 1}, "c": 2}'}, b'{"other": 3}', {"a.b": 1, "c": 2}),
        ({"scores.json": b'\xef\xbb\xbf{"a": 1}', "scores.txt": b"b: 2"}, b"", {"a": 1}),
        (
            {"scores.txt": b"set1_score: 0.5\r\nNo: 1e-3\r\n"},
            b"",
            {"set1_score": "0.5", "No": "1e-3"},
        ),
        ({"scores.txt": b"correct:1\nmacro f1:0.25\n"}, b"", {"correct": "1", "macro f1": "0.25"}),
        ({"scores.txt": b"a: 1\na: 2\n"}, b"", {"a": "2"}),
        ({}, b'Loading {1}\n{"step": 1}\n{\n "a": {\n  "b": 2\n }\n}\nDone\n', {"a.b": 2}),
        ({}, b"Accuracy is 0.5", {}),
    ],
)
def test_scores_come_from_a_file_or_else_from_printed_json(written, printed, expected):
    assert read_scores(written, printed, "") == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"P=(\S+)", {"score": "0.3"}),
        (r"P=(?P<precision>\S+) R=(?P<recall>\S+)", {"precision": "0.3", "recall": "0.4"}),
        (r"(\w)=(\S+)$", {"R": "0.4"}),
        (r"(?P<value>\S+) (?P<key>R)", {"R": "P=0.3"}),
    ],
)
def test_a_pattern_finds_printed_scores_and_the_last_match_counts(pattern, expected):
    assert read_scores({}, b"P=0.1 R=0.2\r\nP=0.3 R=0.4\r\n", pattern) == expected


def test_a_key_is_found_by_its_name_unless_that_is_ambiguous():
    assert metric_name("../Macro F1 (%)") == "Macro-F1"
    assert metric_name("HasAns_f1") == "HasAns_f1"
    assert look_up({"Macro F1": 1}, "macro-f1") == 1
    assert look_up({"F1": 1, "f1": 2}, "f1") == 2
    assert look_up({"Ab": 1, "aB": 2}, "ab") is None


def test_values_count_only_if_their_mean_is_the_score_as_it_was_rounded():
    given, ids = {"a": 1, "b": 0, "c": 0, "d": None}, ["a", "b", "c", "d"]
    assert math.isnan(item_values(given, ids, 0.33)[3])
    assert item_values(given, ids, 1 / 3)[:3].tolist() == [1, 0, 0]
    assert [item_values(given, ids, score) for score in (0.3, 0.3343, 33.33)] == [None] * 3
    assert item_values({"a": "yes"}, ["a"], 1.0) is None


def test_a_percentage_is_the_number_as_it_is_printed():
    assert [as_number(text) for text in ("64.5%", "64.5 %", "%")] == [64.5, 64.5, None]


@pytest.mark.parametrize(("how", "value"), [("mean", 2), ("sum", 4), ("min", 1), ("max", 3)])
def test_a_computed_score_needs_all_its_parts(how, value):
    given = {"Set 1": 1, "b": "3", "c": 100, "failed": math.nan}
    assert compute(how, ["set-1", "b"], given) == value
    assert compute(how, ["b", "d"], given) is None
    assert math.isnan(compute(how, ["b", "failed"], given))


@pytest.mark.parametrize("rest", ["< {run}", "<{run}", "{run} | tail", "{run} 2>&1", "&& ls"])
def test_a_command_that_needs_a_shell_is_refused(rest):
    assert "sh -c" in refusal(command_words, {}, f"perl score.pl {rest}")
    assert command_words({}, f'sh -c "perl score.pl {rest}"')[2] == f"perl score.pl {rest}"
    assert command_words({}, f"perl score.pl -d '|' \\< '{rest}'")[3:] == ["|", "<", rest]


def test_libraries_that_a_board_does_not_install_are_named_before_any_run_fails():
    code = b"""
import json, helper, matplotlib.pyplot as plt
from sklearn.metrics import f1_score
from tools.text import tidy
from nltk import word_tokenize
try:
    import ujson
except ImportError:
    pass
"""
    program = {"score.py": code, "helper.py": b"", "tools/text.py": b"from .more import tidy"}
    assert missing_names(program) == ["matplotlib", "nltk"]
    assert missing_names(program | {"requirements.txt": b"matplotlib"}) == []
