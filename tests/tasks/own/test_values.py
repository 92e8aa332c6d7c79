"""What a function is given: values as they were written, in the types that it asks for."""

import csv
import io
import json
import typing
from collections.abc import Sequence

import numpy as np
import pytest
from numpy.typing import NDArray

from sealboard.errors import Report, SealboardError
from sealboard.plugin import check_task, task
from tests.support import sealboard
from tests.tasks.support import evaluate, refusal, source

TEXTS = [
    *("  two  spaces ", "ne\u0301e", "3.0", "TRUE", "1e+05", '"quoted", too', "[1] cited"),
    *("line\r\nbreak\n", "\t# no comment", "x" * 2000),
]
LISTS = [["NYC", " New York"], [], ["ne\u0301e", "3.0"], ['a "b", c'], ["[1]"], ["x", "y"]]


def keyed(values):
    return {f"q{n}": value for n, value in enumerate(values)}


def as_lines(values, ascii=True):
    records = ({"id": key, "answer": value} for key, value in keyed(values).items())
    return "\n".join(json.dumps(record, ensure_ascii=ascii) for record in records)


def as_csv(values):
    cells = [value if isinstance(value, str) else json.dumps(value) for value in values]
    csv.writer(text := io.StringIO()).writerows([("id", "answer"), *keyed(cells).items()])
    return text.getvalue()


def as_noted_lines(values):
    return f"\ufeff# [a note]\r\n{as_lines(values, ascii=False)}\r\n// the end\r\n"


def spy(truth, prediction, **settings):
    """Return a task with these annotations, and the arguments of each call to it."""
    calls = []

    def same(a, b):
        calls.append((a, b))
        return 1

    same.__annotations__ = {"a": truth, "b": prediction, "return": "NotImported"}
    return task(**settings)(same)(), calls


@pytest.mark.parametrize("save", [keyed, list, as_lines, as_noted_lines, as_csv])
@pytest.mark.parametrize(("hint", "values"), [(str, TEXTS), (list[str], LISTS)])
def test_values_arrive_as_they_were_written(save, hint, values):
    each, calls = spy(hint, hint)
    result = evaluate(each, save(values), save(values))
    assert calls == list(zip(values, values, strict=True))
    assert [row["prediction"] for row in result.items.values()] == values

    whole, calls = spy(list[hint], list[hint], whole_set=True)
    evaluate(whole, save(values), save(values))
    assert calls == [(values, values)]


def test_a_line_of_json_may_be_longer_than_the_usual_limit():
    whole, calls = spy(str, str, whole_set=True)
    evaluate(whole, as_lines(["x" * 1_100_000, ""]), keyed("ab"))
    assert list(map(len, calls[0][1])) == [1_100_000, 0]


def test_json_numbers_keep_their_spelling_and_ids_are_still_matched():
    each, calls = spy(list[str], str)
    run = '[{"id": 1.0, "pred": 1.50}, {"id": " e\u0301", "pred": null}]'
    evaluate(each, run, '{"1": [2.0, 1E3, true], "\u00e9": "\\ud800"}')
    assert calls == [(["2.0", "1E3", "true"], "1.50"), (["\ufffd"], "")]


@pytest.mark.parametrize(
    ("hint", "whole_set", "written", "given"),
    [
        ("Optional[float]", False, 3, 3.0),
        (int | float, False, 3, 3.0),
        (typing.Annotated[int, "a str"], False, "3", 3),
        (typing.NewType("Answer", str), False, 3, "3"),
        ("Sequence[str]", False, "a", ["a"]),
        (set[str], False, ["a", "a"], {"a"}),
        (tuple[str, ...], False, ["a"], ("a",)),
        (str | list[str], False, "a", "a"),
        (str | list[str], False, ["a"], ["a"]),
        (int, True, 3, [3]),
        (Sequence[Sequence[str]], True, ["a"], [["a"]]),
        ("npt.NDArray[np.int64]", True, 3, np.array([3])),
        (NDArray[np.floating], True, 3, np.array([3.0])),
        (NDArray[np.str_], True, 3, np.array(["3"], object)),
        (list[float] | np.ndarray, True, 3, np.array([3.0])),
    ],
)
def test_annotations_are_resolved(hint, whole_set, written, given):
    made, calls = spy(hint, hint, whole_set=whole_set)
    evaluate(made, {"q": written}, {"q": written})
    assert repr(calls) == repr([(given, given)])


@pytest.mark.parametrize(
    ("hint", "whole_set"),
    [
        *((hint, False) for hint in (dict[str, int], list[list[str]], list[int], np.ndarray)),
        *((hint, False) for hint in (bool, tuple[str, str], "Unknown[str]")),
        *((hint, True) for hint in (set[str], list[dict[str, str]], list[list[list[str]]])),
    ],
)
def test_an_annotation_that_cannot_be_served_is_an_error(hint, whole_set):
    with pytest.raises(SealboardError, match=r"annotation of 'b' in .*\. (Annotate|Import) "):
        spy(str, hint, whole_set=whole_set)


@pytest.mark.parametrize(
    ("hint", "run", "told"),
    [
        (str, {"a": "x", "b": ["y"]}, "record 2: the prediction is a list"),
        (str, [{"id": "a", "answer": "x"}, {"id": "b", "answer": ["y"]}], "takes one text"),
        (list[str], {"a": ["x"], "b": [["y"]]}, "record 2: the prediction is not a list of texts"),
        (list[str], "id,tags\na,x\nb,\"['x', 'y']\"\n", "line 3: the prediction is not a list"),
    ],
)
def test_a_value_of_another_shape_is_refused(hint, run, told):
    assert told in refusal(spy(str, hint)[0], run, {"a": "x", "b": "y"})


def test_a_function_cannot_change_what_the_next_one_gets():
    @task
    def first(truth: list[str], prediction: list[str]):
        return truth.pop() == prediction.pop()

    @first.also(whole_set=True)
    def count(truths: list[list[str]], predictions: list[list[str]]):
        return len(truths[0] + predictions[0])

    assert evaluate(first(), {"a": ["x"]}, {"a": ["y", "x"]}).scores == {"first": 1, "count": 3}


def test_a_function_of_the_whole_set_is_called_once_and_then_once_for_each_resample():
    calls = []

    @task(whole_set=True)
    def variety(truths, predictions):
        calls.append(predictions)
        return 1 / (len(set(predictions)) - 1)

    rows = variety.functions[0].values(["x", "y", "z"], ["", "b", "c"], Report())
    assert (rows.dtype, rows.shape) == (object, (3, 2))
    assert variety.metrics[0].reduce(rows) == 0.5
    resampled = variety.metrics[0].reduce_many(rows, np.array([[2.0, 1, 0], [3, 0, 0]]))
    assert resampled == pytest.approx([1, np.nan], nan_ok=True)
    assert calls == [["", "b", "c"], ["", "", "b"], ["", "", ""]]


@pytest.mark.parametrize("options", [{}, {"column": "answer", "id-column": "id"}])
@pytest.mark.parametrize(
    ("hint", "values"), [(str, [*TEXTS, "a\0"]), (list[str], LISTS), (str | list, TEXTS + LISTS)]
)
def test_dividing_keeps_every_value(hint, values, options):
    made = type(spy(hint, str)[0])(options)
    parts = made.divide({"reference": source(as_lines(values))}, 0.5, np.random.default_rng(0))
    first, second = (made.read_reference(part, ()) for part in parts)
    found = zip([*first.items.ids, *second.items.ids], [*first.truths, *second.truths], strict=True)
    assert json.loads(json.dumps(dict(found))) == keyed(values)
    assert 0 < len(first.truths) < len(values)


@pytest.mark.parametrize("hint", [str, int, float, list[str], str | list[str]])
def test_the_examples_in_the_run_format_and_the_sample_run_are_valid(hint):
    made, calls = spy(str, hint)
    _, table, rest = made.run_format.split("```")
    for run in (table.removeprefix("csv\n"), rest.split("`")[1]):
        evaluate(made, run, {"a1": "x"})
    assert calls[0] == calls[1]
    [sample] = made.sample_run(None)
    assert evaluate(made, sample, {"1": "x", "2": "y", "3": "z"}).warnings == []


def test_check_task_accepts_lists_and_a_whole_set():
    made, _ = spy(list[list[str]], list[list[str]], whole_set=True)
    check_task(made, keyed(LISTS), {"reference": keyed(LISTS)})


@pytest.mark.slow
def test_lists_go_from_the_command_line_to_a_leaderboard(tmp_path):
    (tmp_path / "task.py").write_text(
        "from __future__ import annotations\nfrom sealboard.plugin import task\n"
        "@task(whole_set=True)\n"
        "def spaced(truths: list[list[str]], predictions: list[str]):\n"
        "    return sum(p in t for t, p in zip(truths, predictions)) / len(truths)\n"
    )
    (tmp_path / "answers.jsonl").write_text(as_lines([["b", " a "]] * 40))
    (tmp_path / "run.csv").write_text(as_csv([" a "] * 40))
    command = "eval task.py run.csv --ref reference=answers.jsonl --per-item --json"
    [shown] = json.loads(sealboard(*command.split(), cwd=tmp_path).stdout)
    assert shown["items"]["q0"] == {"truth": ["b", " a "], "prediction": " a "}
    printed = sealboard(*command.replace("--json", "--csv").split(), cwd=tmp_path).stdout
    assert next(csv.DictReader(io.StringIO(printed)))["truth"] == '["b", " a "]'

    sealboard("init", "board", "--key-file", "key", cwd=tmp_path)
    for command in (
        "benchmark add qa --task ../task.py --ref reference=../answers.jsonl --final-share 0.5",
        "team add example --member example-login:1",
        "submit qa ../run.csv --team example --name first --local",
        "score --key-file ../key",
        "build",
    ):
        sealboard(*command.split(), cwd=tmp_path / "board")
    live = json.loads((tmp_path / "board/_site/api/v1/qa/live.json").read_bytes())
    assert live["rows"][0]["scores"] == {"spaced": 1}


@pytest.mark.parametrize("nested", [False, True])
def test_a_list_of_items_that_holds_lists_of_answers_is_refused(nested):
    @task
    def found(truth: list[str], prediction: list[str]):
        return truth == prediction

    truth = {f"q{n}": [str(n), "x"] for n in range(6)}
    items = [{"id": key, "extra": tags} for key, tags in truth.items()] if nested else truth
    assert "holds the answers" in refusal(found(), truth, truth, items=items)


@pytest.mark.parametrize("cell", [list, np.array])
def test_a_data_frame_may_have_a_column_of_lists(cell):
    import pandas as pd

    frame = pd.DataFrame({"id": list(keyed(LISTS)), "answer": list(map(cell, LISTS))})
    each, calls = spy(list[str], list[str])
    evaluate(each, frame, keyed(LISTS))
    assert calls == list(zip(LISTS, LISTS, strict=True))
    assert not isinstance(frame["answer"][0], str)
